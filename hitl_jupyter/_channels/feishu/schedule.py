"""When to call the service unasked. A free tenant has 10,000 calls a month, for all its apps."""

QUICK = 8.0
_QUICK_FOR = 300.0
_SLOWEST = 1800.0


def pause_while_open(age: float) -> float:
    """Between reads of the chat: 8 s for five minutes, then easing to 6 min for the night."""
    if age < _QUICK_FOR:
        return QUICK
    return min(age / 6, max(360.0, age / 80), _SLOWEST)


def pause_while_unreviewed(age: float) -> float:
    """No code waits for a review, so the pause doubles each time."""
    return min(max(QUICK, age), _SLOWEST)
