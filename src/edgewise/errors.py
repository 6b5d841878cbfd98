"""The errors that a user can cause. Each message names the cause and, where there is one, the way out."""

from collections.abc import Sequence


class EdgewiseError(Exception):
    """Something could not be done. The command line exits with 1."""


class UsageError(EdgewiseError):
    """A wrong argument. The command line exits with 2."""


class SymbolError(UsageError):
    """A name that matches no symbol, or several. `choices` holds the ids of the matches, or of near ones."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)
