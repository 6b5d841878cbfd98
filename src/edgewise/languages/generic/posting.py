"""What one file tells the others: its definitions with their types, its namespaces and its bases."""

import re
from collections import defaultdict

from msgspec.structs import replace

from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Reading, split
from edgewise.languages.generic.scopes import Defined
from edgewise.languages.generic.shapes import (
    BASES,
    CALLABLES,
    DERIVED,
    EVERYWHERE,
    GENERATED,
    NAMES,
    NAMESPACES,
    SELF,
    UNKNOWN,
    VARIABLES,
    Base,
    Entry,
    Expression,
    Mark,
    Typed,
    Use,
    instance_container,
    key_of,
    plain,
)
from edgewise.languages.generic.signatures import Signatures, arity
from edgewise.languages.generic.values import Values

_OVERRIDE = re.compile(r"\boverride\b")
_STATIC = re.compile(r"\b(?:static|const)\b")


class Postings:
    def __init__(self, reading: Reading, dialect: Dialect, values: Values, signatures: Signatures) -> None:
        self.everywhere: list[int] = []
        self._reading = reading
        self._dialect = dialect
        self._values = values
        self._signatures = signatures
        self._names: dict[str, list[Entry]] = defaultdict(list)
        self._namespaces: dict[str, bool] = {}
        self._bases: dict[str, list[Base]] = defaultdict(list)
        self._generated: dict[str, list[str]] = defaultdict(list)
        self._derived: dict[str, list[str]] = defaultdict(list)

    def all(self) -> dict[str, object]:
        everywhere = EVERYWHERE.entries({"": self.everywhere} if self.everywhere else {})
        hierarchy = BASES.entries(self._bases) | DERIVED.entries(self._derived)
        names = NAMES.entries(self._names) | GENERATED.entries(self._generated)
        return names | NAMESPACES.entries(self._namespaces) | hierarchy | everywhere

    def declare(self, namespace: str, *, exactly: bool = True) -> None:
        """Post a container and those above it."""
        self._namespaces[namespace] = exactly or self._namespaces.get(namespace, False)
        while (namespace := namespace.rpartition(".")[0]) and not namespace.startswith("/"):
            self._namespaces.setdefault(namespace, False)

    def generate(self, capture: Capture, container: str) -> None:
        """Post a member without a symbol. An `@owner` is a table, whose rows are of the type of its name."""
        assert capture.name
        if table := capture.nodes.get("owner"):
            container = re.sub("ie$", "y", self._reading.text(table.byte_range).removesuffix("s"))
        if container not in (known := self._generated[capture.name.parts[-1]]):
            known.append(container)

    def derive(self, container: str, use: Use, capture: Capture) -> None:
        assert capture.name
        arguments = capture.name.type_arguments
        element = self._reading.type_in(split(arguments)[-1]) if arguments else ()
        written = Typed((*map(key_of, use.receiver), use.key), element)
        self._bases[container].append(Base(use.scope, (written,), "mixin" in capture.properties))
        self._derived[use.key].append(container)

    def define(self, defined: Defined) -> list[Use]:
        """Post a definition. Returns the use that asks what it overrides, if it can."""
        definition, key, entry, places, _ = defined
        capture = places[0].capture
        head = (definition.signature or "").partition("(")[0]
        is_override = _OVERRIDE.search(head) is not None
        entry = self._with_parameters(self._with_type(defined), defined, is_override)
        marks = Mark.STATIC * (
            _STATIC.search(head) is not None or entry.container != instance_container(entry.container)
        )
        marks |= Mark.GENERIC * ("type_parameters" in capture.nodes) | Mark.ACCESSOR * (
            "accessor" in capture.properties
        )
        entry = replace(entry, marks=entry.marks | int(marks))
        if capture.kind == "constructor" and plain(entry.container.rpartition(".")[2]) == key:
            return []  # The name means the class.
        if "explicit" not in capture.properties:
            self._names[key].append(entry)
        if "settable" in capture.properties:
            self._names[f"{key}="].append(entry)
        overrides = entry.kind == "method" or (entry.kind == "field" and self._dialect.explicit_overrides)
        if not overrides or capture.kind == "constructor" or (self._dialect.explicit_overrides and marks & Mark.STATIC):
            return []
        place = definition.line, definition.column, definition.name, definition.id
        count = len(entry.slots) if entry.slots is not None and self._dialect.overloads else None
        use = Use("overrides", *place, entry.inner if count else entry.scope, entry.container, key, count=count)
        use.passed = tuple(slot.type for slot in entry.slots or ()) if count else ()
        use.tentative, use.label, use.is_generic = not is_override, entry.kind, bool(marks & Mark.GENERIC)
        return [use]

    def _with_type(self, defined: Defined) -> Entry:
        definition, key, entry, places, values = defined
        capture, is_variable = places[0].capture, entry.kind in VARIABLES
        if capture.kind == "constructor":
            return replace(entry, type=(SELF,))
        if backing := capture.properties.get("backed_by"):
            return replace(entry, type=(SELF, backing.replace("{}", key)), marks=entry.marks | Mark.INFERRED.value)
        if "renames" in capture.nodes and (renamed := self._reading.name(capture.nodes["renames"])):
            return replace(entry, type=(SELF, *renamed.parts), marks=entry.marks | Mark.INFERRED.value)
        if not is_variable and entry.kind not in CALLABLES and "type" not in capture.nodes:
            return entry
        documented = self._values.documented("variable" if is_variable else "result", definition.doc)
        if declared := self._values.declared(capture, documented):
            return replace(entry, type=declared)
        sources = [place for place in places if "value" in place.capture.nodes and is_variable] + values
        found: Expression = self._values.held(sources) if sources else (UNKNOWN,) * is_variable
        return replace(entry, type=found, marks=entry.marks | Mark.INFERRED.value)

    def _with_parameters(self, entry: Entry, defined: Defined, is_override: bool) -> Entry:
        capture = defined.places[0].capture
        slots, extended = self._signatures.slots(capture), capture.nodes.get("extends")
        if extended:
            entry = replace(entry, extends=key_of(self._reading.type(extended)[-1]))
        if slots is None:
            return entry
        is_listed = bool(extended and capture.nodes["parameters"].start_byte < extended.start_byte)
        inherits_defaults = is_override and "inherits_defaults" in capture.properties
        defined.definition.parameters = self._signatures.parameters(
            slots[is_listed:], inherits_defaults=inherits_defaults
        )
        if entry.kind not in CALLABLES or not (self._dialect.overloads or self._dialect.passing):
            return entry
        least, most = arity(slots)
        # An extension that lists its receiver may be called with it, or on it.
        return replace(entry, slots=slots[is_listed:], least=0 if inherits_defaults else least - is_listed, most=most)
