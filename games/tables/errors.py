"""Notes and errors about a file that is being read, with advice that suits a command or a page."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Advice(NamedTuple):
    action: str  # This is a sentence without its end, such as "Choose one".
    options: Sequence[str]  # The command's options that do it, without their dashes.


class Note:
    def __init__(self, text: str, *advice: Advice) -> None:
        self.text, self.advice = text, advice

    def worded(self, how: Callable[[Sequence[str]], str]) -> str:
        """The text and its advice. `how` gives the words that tell where to set the options."""
        advice = (f"{action} {how(options)}." for action, options in self.advice)
        return " ".join([self.text, *advice])

    def __str__(self) -> str:
        """As a command says it: "Choose one with --table."."""
        return self.worded(lambda options: f"with --{' or --'.join(options)}")

    @property
    def on_page(self) -> str:
        """As the import page says it, which has a field for each option."""
        return self.worded(lambda options: "below")


class SourceError(Note, ValueError):
    """Says why nothing in a file or a folder can be used."""


def some_of(names: Iterable[str], most: int = 10) -> str:
    """A list for a message, which stays short however many and long the names are."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:100] for name in names[:most]) + rest
