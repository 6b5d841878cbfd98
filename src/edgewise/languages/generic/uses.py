"""From the captures of calls and other uses to what the binder needs of each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from edgewise.binding.sites import SiteKind
from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Reading
from edgewise.languages.generic.scopes import Placed, Scope
from edgewise.languages.generic.shapes import (
    FUNCTION,
    HOLDERS,
    LAMBDA_RECEIVER,
    SELF,
    SUPER,
    UNKNOWN,
    Expression,
    Typed,
    Use,
    key_of,
)
from edgewise.languages.generic.signatures import Signatures
from edgewise.languages.generic.values import Values
from edgewise.workspace.source import Source

_OF_VALUES = ("call", "reference", "read")
_MOST_OTHERS = 5


class Uses:
    def __init__(
        self,
        source: Source,
        found: Sequence[Capture],
        reading: Reading,
        dialect: Dialect,
        values: Values,
        signatures: Signatures,
    ) -> None:
        self.all: list[Use] = []
        self._source = source
        self._reading = reading
        self._dialect = dialect
        self._values = values
        self._signatures = signatures
        # By the end of what is assigned to, whether it is read too.
        self._assigned = {c.node.end_byte: c.role == "updated" for c in found if c.role in ("written", "updated")}
        self._by_receiver: dict[tuple[str, Expression], list[Use]] = defaultdict(list)

    def add(self, capture: Capture, scope: Scope) -> Use | None:
        use = self._use(capture, scope)
        if use and use.kind in _OF_VALUES and (is_read := self._is_also_read(capture)) is not None:
            # Where reading is calling, writing is a call of the setter.
            written = replace(use, kind="write", arguments=None, count=None)
            self.all += [use, written] if is_read else [written]
        elif use:
            self.all.append(use)
        return use

    def add_assignment(self, capture: Capture, scope: Scope) -> None:
        """For a variable that is defined by assigning to it."""
        assert capture.name
        if (is_read := self._is_also_read(capture)) is not None:
            place = *self._source.position(capture.name.point), capture.name.text, scope.parent.id
            write = Use("write", *place, scope.container, scope.owner, capture.name.parts[-1], tentative=True)
            self.all += [replace(write, kind="read"), write] if is_read else [write]

    def finish(self) -> list[Use]:
        for uses in self._by_receiver.values():
            keys = list(dict.fromkeys(use.key for use in uses))[: _MOST_OTHERS + 1]
            for use in uses if len(keys) > 1 else ():
                use.others = tuple(key for key in keys if key != use.key)
        return sorted(self.all, key=lambda use: (use.line, use.column, use.kind))

    def _is_also_read(self, capture: Capture) -> bool | None:
        """None if the name is not assigned to."""
        assert capture.name
        return self._assigned.get(capture.name.offset + len(capture.name.text.encode()))

    def _use(self, capture: Capture, scope: Scope) -> Use | None:
        assert capture.name
        kind, name, properties = cast(SiteKind, capture.role), capture.name, capture.properties
        place = *self._source.position(name.point), name.text, scope.parent.id, scope.container, scope.owner
        use = Use(kind, *place, name.parts[-1], tentative="tentative" in properties)
        use.tentative |= kind == "reference" and "guessed" not in properties
        use.names_type = kind not in _OF_VALUES or "type" in properties or "creates" in capture.nodes
        use.suffix = properties.get("suffix") or ""
        written = () if "creates" in capture.nodes else self._values.receiver(capture)
        if "unnamed" in properties and "creates" not in capture.nodes:
            use.key = ""
        elif "same_name" in properties:
            use.key = self._dialect.key(_function_around(scope))
        elif "creates" in capture.nodes:
            created = self._reading.type(capture.nodes["creates"])[0]
            written, use.key = (created.keys[:-1], created.keys[-1]) if isinstance(created, Typed) else ((UNKNOWN,), "")
        elif not written and use.key in (*self._dialect.self_words, *self._dialect.super_words):
            if kind != "call" or not use.names_type:
                return None
            written, use.key = (SELF if use.key in self._dialect.self_words else SUPER,), ""
        elif not written and use.key in self._reading.type_variables and kind != "call":
            return None
        elif kind != "call" or use.names_type:
            use.key = self._reading.type_key(use.key, name.type_arguments)
        use.receiver = written if use.names_type else self._values.settled(written, scope, name.offset)
        if written:
            use.label = key_of(written[-1])
            if UNKNOWN not in written and written != (SUPER,) and not use.names_type:
                self._by_receiver[scope.parent.id, written].append(use)
        elif not use.names_type:
            self._take_scope(use, capture, scope)
            if use.local and (use.tentative or kind == "read" or "maybe_local" in properties):
                return None
        if kind == "call":
            self._take_arguments(use, capture, scope)
        return use

    def _take_scope(self, use: Use, capture: Capture, scope: Scope) -> None:
        """What the blocks around a bare name say of it."""
        assert capture.name
        offset, values = capture.name.offset, self._values
        holder = scope.holder_of(use.key, offset)
        if holder and use.key not in holder.defined:
            use.local, use.held = True, values.held(holder.locals[use.key], offset)
        elif holder and self._dialect.ordered and not _is_in_sight(holder, capture):
            use.receiver = (UNKNOWN,)
        if holder and use.kind == "call":
            alias = values.alias(holder.locals[use.key] if use.local else holder.defined[use.key][0].places)
            use.alias = alias and values.settled(alias, holder, offset)
        block: Scope | None = scope
        while block and block.is_local and not use.in_block and not use.implicit:
            if LAMBDA_RECEIVER in block.locals:
                use.implicit = values.held(block.locals[LAMBDA_RECEIVER])
            use.in_block = block.is_lambda
            block = block.outer

    def _take_arguments(self, use: Use, capture: Capture, scope: Scope) -> None:
        assert capture.name
        use.count = self._values.count(capture)
        use.is_generic = bool(capture.name.type_arguments) or "type_arguments" in capture.nodes
        if passed := self._signatures.passed(capture):
            use.arguments, use.trailing = passed.arguments, bool(capture.extra_arguments)
            if self._dialect.overloads and not use.names_type:
                use.passed = tuple(self._values.of(span, scope) for span in passed.spans)
                use.passed += ((FUNCTION,),) * use.trailing


def _function_around(scope: Scope) -> str:
    return scope.parent.name if scope.parent.kind in ("method", "function") else ""


def _is_in_sight(scope: Scope, use: Capture) -> bool:
    """Where definitions take effect in order: whether the scope's own has done so at this use."""
    assert use.name
    first: Placed = scope.defined[use.name.parts[0]][0].places[0]
    definition = first.capture
    return "recursive" in definition.nodes or definition.kind in HOLDERS or definition.node.end_byte <= use.name.offset
