"""The public record of `routes`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Route:
    """A method and a whole path, and the id of what handles them. `path` and `line` are where it is declared.

    `method` is `*` for any, and a part of `pattern` that could not be worked out is `{?}`. `handler` is a library's
    dotted name for one of its own views, `(library)` for what a library made, and
    None if it could not be worked out.
    """

    method: str
    pattern: str
    handler: str | None
    path: str
    line: int
    framework: str
    confidence: float
