"""Talks to whoever runs setup: in a terminal, in a notebook, or not at all in a script."""

import getpass
import io
import os
import sys

from .._core.errors import UsageError
from .._core.replies import yes_or_no
from .._core.text import printable


class Talk:
    """What cannot be asked raises a UsageError. `prompts` is whether optional things are asked."""

    def __init__(
        self, in_notebook: bool, headless: bool, prompts: bool, secret_stdin: bool
    ) -> None:
        self._in_notebook = in_notebook
        if secret_stdin and self._in_notebook:
            raise UsageError("A notebook has no standard input. Leave out --secret-stdin.")
        self._secret_stdin = secret_stdin
        self._has_person = not (secret_stdin or headless)
        self.prompts = prompts and self._has_person

    def say(self, text: str) -> None:
        print(printable(text), flush=True)

    def ask(self, question: str, flag: str) -> str:
        answer = self._input(f"{question}: ") if self._has_person else ""
        if not answer:
            raise UsageError(f"{question} is needed. Give it with {flag}.")
        return answer

    def confirm(self, question: str, default: bool) -> bool:
        """False where nobody can be asked."""
        while self.prompts:
            answer = self._input(f"{question} [{'Y/n' if default else 'y/N'}] ")
            if (meaning := yes_or_no(answer) if answer else default) is not None:
                return meaning
        return False

    def choose(self, question: str, options: dict[str, str]) -> str:
        """The key of one option. The first is the default."""
        keys = list(options)
        if self.prompts:
            menu = (f"  {number}. {options[key]}" for number, key in enumerate(keys, 1))
            self.say("\n".join([question, *menu]))
        while self.prompts:
            answer = self._input(f"Choose 1 to {len(keys)} [1]: ").lower() or "1"
            if answer in keys:
                return answer
            if answer.isdecimal() and 1 <= int(answer) <= len(keys):
                return keys[int(answer) - 1]
        return keys[0]

    def secret(
        self, name: str, variable: str, *, saved: str | None = None, optional: bool = False
    ) -> str | None:
        """The next line of standard input or the variable, else `saved`, else a masked prompt."""
        value = (sys.stdin.readline() if self._secret_stdin else os.getenv(variable, "")).strip()
        value = value or saved or ""
        if not value and (self.prompts if optional else self._has_person):
            hint = ", or Enter for none" if optional else ""
            # A notebook saves nothing of what is typed here.
            value = self._input(f"{name} (hidden{hint}): ", masked=True)
        if not (value or optional):
            raise UsageError(f"{name} is needed. Set {variable}, or pipe it to --secret-stdin.")
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"{name} has a character that cannot be part of it. Copy it again.")
        return value or None

    def show_link(self, link: str) -> None:
        import segno

        code = segno.make(link, error="l", micro=False)
        if self._in_notebook:
            from IPython.display import Image, display

            image = io.BytesIO()
            code.save(image, kind="png", scale=4)
            display(Image(image.getvalue(), alt="A QR code of the link below"))
        else:
            is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
            code.terminal(sys.stdout, border=2, compact=is_unicode)
        self.say(link)

    def _input(self, prompt: str, *, masked: bool = False) -> str:
        try:
            return (getpass.getpass(prompt) if masked else input(prompt)).strip()
        except EOFError:
            raise UsageError("The input ended before setup was done.") from None
