"""When to call the service unasked. A free tenant has 10,000 calls a month, for all its apps."""

QUICK = 8.0
_QUICK_FOR = 300.0
_SLOWEST = 1800.0


def pause(age: float, is_open: bool) -> float:
    """Between reads for an open question: 8 s for five minutes, then easing to 6 min.

    No code waits for a review, so for that the pause doubles each time.
    """
    if not is_open:
        return min(max(QUICK, age), _SLOWEST)
    return QUICK if age < _QUICK_FOR else min(age / 6, max(360.0, age / 80), _SLOWEST)
