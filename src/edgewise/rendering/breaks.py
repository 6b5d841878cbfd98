"""A break on one line, as a model is told of it."""

from edgewise.query.change.records import Break
from edgewise.rendering.voice import marks
from edgewise.wording import name_of


def broken(each: Break) -> str:
    joined = f"{name_of(each.source)} -> {name_of(each.target)}"
    return f"{each.path}:{each.line} {joined}: {each.reason}{marks(each.confidence)}"
