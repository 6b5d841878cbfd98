"""What a function takes and what a call passes, from the text of each item in their lists."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from edgewise.binding.sites import Arguments
from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Reading, Span
from edgewise.languages.generic.shapes import UNKNOWN, Slot
from edgewise.syntax.facts import Parameter

_REST = re.compile(r"\.\.\.|\bvararg\s|\bparams\s|\*\s*$|^\*")
# What may hold a `=` or `...` without meaning a default or a rest: annotations, and the default itself.
_ANNOTATIONS = re.compile(r"^(?:\s*(?:#?\[.*?\]|@[\w.:]+(?:\(.*?\))?)(?=\s*[\w?\\$@#\[(]))+", re.DOTALL)
_BLOCK_PARAMETER = re.compile(r"&\w*$")
_KEYWORD_PARAMETER = re.compile(r"\w+:(?!:)\s*(\S)?")


class Passed(NamedTuple):
    """A call's arguments, with the span of each value: first the positional ones, and then those by keyword."""

    arguments: Arguments
    spans: list[Span]


class Signatures:
    def __init__(self, found: Sequence[Capture], reading: Reading, dialect: Dialect) -> None:
        self._reading = reading
        self._dialect = dialect
        declared = (each for each in found if each.role in ("local", "definition") and "name" not in each.properties)
        self._declared = {capture.name.offset: capture for capture in declared if capture.name}
        self._offsets = sorted(self._declared)

    def slots(self, capture: Capture) -> tuple[Slot, ...] | None:
        """None if the list is not captured."""
        if "parameters" not in capture.nodes:
            return () if "no_parameters" in capture.properties else None
        slots = (self._slot(span) for span in self._reading.items(capture.nodes["parameters"]))
        return tuple(slot for slot in slots if slot)

    def parameters(self, slots: Sequence[Slot], *, inherits_defaults: bool) -> tuple[Parameter, ...] | None:
        """What calls are checked against."""
        if self._dialect.passing not in ("position", "either") or not all(slot.parameter.name for slot in slots):
            return None
        found = [replace(slot.parameter, optional=True) if inherits_defaults else slot.parameter for slot in slots]
        if self._dialect.takes_extra_arguments and all(parameter.passing != "rest" for parameter in found):
            found.append(Parameter("...", "rest", optional=True))
        return tuple(found)

    def passed(self, capture: Capture) -> Passed | None:
        listed = capture.nodes.get("arguments")
        if not self._dialect.passing or ("same_name" in capture.properties and not listed):
            return None
        positional = [capture.nodes["operand"].byte_range] if "operand" in capture.nodes else []
        named: dict[str, Span] = {}
        spread = False
        for start, end in self._reading.items(listed) if listed else ():
            text = self._reading.text((start, min(end, start + 200)))
            if keyword := re.match(self._dialect.keyword_argument, text):
                name = keyword[keyword.lastindex] if keyword.lastindex else ""
                named[name] = start + len(keyword[0].encode()), end
                spread |= not name
            elif re.match(self._dialect.spread_argument, text):
                spread = True
            elif not re.match(self._dialect.uncounted_argument, text):
                positional.append((start, end))
        named.pop("", None)
        return Passed(Arguments(len(positional), tuple(named), spread), [*positional, *named.values()])

    def _slot(self, span: Span) -> Slot | None:
        whole = self._reading.text(span)
        text = _ANNOTATIONS.sub("", whole).strip()
        place = bisect_left(self._offsets, span[0])
        inside = self._offsets[place] if place < len(self._offsets) and self._offsets[place] < span[1] else None
        capture = None if inside is None else self._declared[inside]
        name = capture.name.text.lstrip("$") if capture and capture.name else ""
        kind = self._reading.type(capture.nodes["type"]) if capture and "type" in capture.nodes else (UNKNOWN,)
        default = re.search(self._dialect.optional_parameter, text)
        passing = self._dialect.passing
        if passing == "position":
            if _BLOCK_PARAMETER.match(text):
                return None
            if text.startswith("**"):
                return Slot(Parameter(name or text, "keyword_rest", optional=True), kind)
            if keyword := _KEYWORD_PARAMETER.match(text):
                return Slot(Parameter(name, "keyword", optional=keyword[1] is not None), kind)
        if _REST.search(text[: default.start()] if default else text):
            return Slot(Parameter(name or (text if text == "*" else ""), "rest", optional=True), kind)
        if passing == "label" and (label := re.match(r"[^\W_]\w*", text)):
            return Slot(Parameter(label[0], "keyword", default is not None), kind)
        return Slot(Parameter(name, "either" if passing == "either" else "position", default is not None), kind)


def arity(slots: Sequence[Slot]) -> tuple[int, int | None]:
    """The fewest and the most arguments that fit."""
    is_open = any("rest" in slot.parameter.passing for slot in slots)
    return sum(not slot.parameter.optional for slot in slots), None if is_open else len(slots)
