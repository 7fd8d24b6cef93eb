"""The service's error codes, each with the HTTP status and headers it arrives with."""

# The wording is ours: clients must go by the code.
API_ERRORS: dict[int, tuple[int, str]] = {
    1: (200, "system busy"),
    9499: (400, "malformed request"),
    10003: (200, "invalid param"),
    10014: (200, "app secret invalid"),
    10015: (200, "wrong app secret"),
    11232: (200, "frequency limited"),
    19001: (200, "unknown webhook token"),
    19021: (200, "signature mismatch, or timestamp not within one hour"),
    19022: (200, "IP not allowed"),
    19024: (200, "keywords not found"),
    230001: (400, "invalid request parameter"),
    230002: (400, "the bot is not in the chat"),
    230006: (400, "bot ability is not activated"),
    230011: (400, "the message was recalled"),
    230012: (400, "the bot is not the sender of the message"),
    230013: (400, "the bot is not available to this user"),
    230020: (400, "message frequency limit"),
    230022: (400, "the message contains sensitive information"),
    230023: (400, "the user has too many unread urgent messages"),
    230024: (400, "the allowance of urgent messages is used up"),
    230025: (400, "the message is too long"),
    230027: (400, "lack of necessary permissions"),
    230028: (400, "the message did not pass the audit"),
    230031: (400, "the message is older than 14 days"),
    230034: (400, "invalid receive_id"),
    230049: (400, "the message is being sent"),
    230053: (400, "the user has stopped the bot"),
    230099: (400, "failed to create card content"),
    230110: (400, "the message was deleted"),
    234001: (400, "invalid request parameter"),
    234006: (400, "the file is too large"),
    234010: (400, "the file is empty"),
    234011: (400, "unrecognised image format"),
    234039: (400, "the image's resolution is too high"),
    99991400: (429, "request trigger frequency limit"),
    99991401: (400, "the IP is not on the app's allowlist"),
    99991403: (429, "this month's API call quota is used up"),
    99991661: (400, "missing access token"),
    99991662: (400, "app not in use"),
    99991663: (400, "invalid access token"),
    99991664: (400, "invalid app access token"),
    99991665: (400, "invalid tenant access token"),
    99991672: (400, "access denied, a scope is required"),
    99992361: (400, "open_id cross app"),
    99992402: (400, "field validation failed"),
    1000040343: (200, "internal error"),
    1000040344: (200, "missing credentials"),
    1000040345: (200, "invalid credentials"),
}

# Sub-codes of 230099, which travel inside `msg`.
CARD_ERRORS = {
    11310: "element exceeds the limit",  # one of the many things that it stands for
    200570: "card contains invalid image keys",
    200621: "parse card json err",
    200830: "a schema 2.0 card cannot be replaced by a 1.0 card",
    200861: "unsupported tag in schema 2.0",
}

# What a tap can end in. The app never hears of these.
PHONE_ERRORS = {
    200340: "The app has no card callback configured.",
    200341: "The app did not answer in time.",
    200530: "A form item has no name.",
    200671: "The app is offline, or refused the tap.",
    200672: "The app's answer was malformed.",
    200673: "The app answered with an invalid card.",
    200830: "The app tried to replace a 2.0 card with a 1.0 card.",
    230031: "This card has expired.",
}


class ApiError(Exception):
    """A refusal. Raising one in a handler sends it."""

    def __init__(self, code: int, detail: str = "", headers: dict[str, str] | None = None) -> None:
        self.code = code
        self.status, summary = API_ERRORS[code]
        self.msg = f"{summary}, {detail}" if detail else summary
        self.headers = headers or {}
        super().__init__(f"{code}: {self.msg}")


def bad_card(sub_code: int, detail: str = "", words: str = "") -> ApiError:
    """`words` replace the sub-code's usual ones."""
    reason = "; ".join(filter(None, [words or CARD_ERRORS[sub_code], detail]))
    return ApiError(230099, f"ext=ErrCode: {sub_code}; ErrMsg: {reason}")


def too_fast(limit: int, reset: int) -> ApiError:
    headers = {"x-ogw-ratelimit-limit": str(limit), "x-ogw-ratelimit-reset": str(reset)}
    return ApiError(99991400, headers=headers)


def error_for(code: int, words: str = "") -> ApiError:
    """A typical refusal with this code, or with this sub-code of 230099 and these words."""
    if code == 99991400:
        return too_fast(limit=50, reset=1)
    if code == 230099:
        return bad_card(200621)
    if code in CARD_ERRORS:
        return bad_card(code, words=words)
    if code not in API_ERRORS:
        raise ValueError(f"The simulator knows no error code {code}.")
    return ApiError(code)
