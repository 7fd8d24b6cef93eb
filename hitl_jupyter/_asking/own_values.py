"""Turns a logged answer back into the caller's own object."""

import contextlib
from typing import Any

from .._core import replies
from .._core.model import Answer, Json
from .._core.values import PARSERS, jsonable, label_of, no
from .request import Request, parser_name


class OwnValues:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._parsed: dict[str, Any] = {}

    def parse(self, text: str) -> Json:
        """The logged form of typed text. The object is kept, so the type is called only once."""
        read = self._request.type
        assert read is not None
        try:
            name = parser_name(read)
            value = read(PARSERS[name](text) if name else text)
            logged = None if self._request.fields else jsonable(value)  # a form logs its fields
        except BaseException as error:  # argparse's types exit, and this may be the desk's thread
            raise ValueError(_complaint(error)) from None
        self._parsed[text] = value
        return logged

    def of(self, answer: Answer, typed: str | None = None) -> Any:
        """`typed` is the answer's text before redaction."""
        request = self._request
        if request.confirmation:
            return answer.value
        values = [request.options[index].value for index in answer.picks]
        if (text := typed or answer.text) is not None:
            if text not in self._parsed:
                self.parse(text)
            values.append(self._parsed[text])
        if request.multiple:
            return values
        if not values:
            return request.default
        return no(values[0]) if answer.picks and answer.picks[0] in self._noes() else values[0]

    def _noes(self) -> set[int]:
        """The options that must be false, or `if ask("Wipe?", ["yes", "no"]):` would wipe."""
        names = [{label_of(o.value), label_of(o.label or "")} for o in self._request.options]
        return replies.noes(names, self._request.text)


def _complaint(error: BaseException) -> str:
    with contextlib.suppress(Exception):  # its __str__ is the user's code too
        if isinstance(error, Exception) and str(error):
            return str(error)
    return type(error).__name__
