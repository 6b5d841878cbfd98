"""The sites at `.name` and `->name` in C."""

from collections.abc import Iterator

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import Choices
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.records import Records, Struct
from edgewise.languages.c.shapes import Guard, Mention, Passage, Slot, Type
from edgewise.languages.c.view import View

KINDS_OF_ACCESS: dict[int, tuple[SiteKind, ...]] = {
    shapes.READ: ("read",),
    shapes.WRITE: ("write",),
    shapes.READ | shapes.WRITE: ("read", "write"),
}


def accesses(mention: Mention, source: str, verdict: Verdict, ask: bool, access: int) -> list[Site]:
    sites = []
    for kind in KINDS_OF_ACCESS[access]:
        sites.append(Site(kind, mention.line, mention.column, mention.name, source, verdict, ask=ask))
    return sites


class Members:
    """Serves one passage. Each of its calls by name is to be added to `calls` when it is met."""

    def __init__(self, view: View, choices: Choices, records: Records, holders: Holders, passage: Passage) -> None:
        self.calls: list[Mention] = []
        self._view, self._choices, self._records = view, choices, records
        self._holders, self._passage = holders, passage
        self._structs: dict[int, Struct | None] = {}
        self._discarded_until = 0

    def sites(self, mention: Mention, here: Guard, handed: tuple[str, int] | None) -> list[Site]:
        passage, whole = self._passage, self._struct(mention.receiver, here)
        verdict = self._field(whole, mention, here)
        access = (handed and self._view.assigns_argument(*handed)) or mention.access
        ask = not passage.in_macro and not self._may_be_discarded(mention.line)
        found = accesses(mention, passage.source, verdict, ask, access) if verdict else []
        if mention.form == shapes.MEMBER_CALL:
            found += self._call(whole, mention, here)
        return found

    def _may_be_discarded(self, line: int) -> bool:
        """In code that a macro discards, clangd answers with any field of the name, so it is not asked there."""
        while self.calls:
            call = self.calls.pop()
            if call.line + call.lines >= line and self._view.may_discard(call.name):
                self._discarded_until = max(self._discarded_until, call.line + call.lines)
        return line <= self._discarded_until

    def named_by_argument(self, number: int, here: Guard, access: int) -> list[Site]:
        """A macro takes this mention for a field's name. The argument before it may be the struct."""
        passage = self._passage
        mention, before = passage.mentions[number], passage.mentions[number - 1]
        whole = self._records.of_type(Type(before.name)) if before.form in (shapes.TAG, shapes.WORD) else None
        field = self._records.field(whole.record, mention.name, here) if whole and whole.record else None
        verdict = resolved("macro-type", field.id) if field else self._records.guess(mention.name, "")[0]
        return accesses(mention, passage.source, verdict, not passage.in_macro, access) if verdict else []

    def _field(self, whole: Struct | None, mention: Mention, here: Guard) -> Verdict | None:
        if whole and whole.record is None:
            return None
        if whole and whole.record and (field := self._records.field(whole.record, mention.name, here)):
            return Verdict("resolved", whole.evidence, (field.id,))
        before = self._passage.mentions[mention.receiver] if isinstance(mention.receiver, int) else mention.receiver
        return self._records.guess(mention.name, before.name if before else "")[0]

    def _call(self, whole: Struct | None, mention: Mention, here: Guard) -> Iterator[Site]:
        passage, record = self._passage, whole.record if whole else None
        place = mention.line, mention.column, mention.name, passage.source
        arguments = Arguments(mention.count, spread=passage.in_macro) if mention.count >= 0 else None
        inside = (
            self._view.declared_in(record.path, mention.name, (record.name,))
            if record and record.fields is None
            else []
        )
        if methods := [entry for entry in inside if entry.kind == "function"]:
            # This header reads as C, and uses a class of C++.
            yield Site("call", *place, self._choices.choose(methods, here, "inferred-type"), arguments)
            return
        yield Site("call", *place, unresolved("field-value"), arguments, ask=False)
        slot = Slot("field", mention.name, owner=record.name if record else "")
        is_outside = whole is not None and record is None
        if not is_outside and (verdict := self._holders.verdict((slot,), -1 if passage.in_macro else mention.count)):
            yield Site("dispatch", *place, verdict)

    def _struct(self, receiver: int | Type | None, here: Guard) -> Struct | None:
        if not isinstance(receiver, int):
            return self._records.of_type(receiver)
        if receiver not in self._structs:
            self._structs[receiver] = self._struct_of(self._passage.mentions[receiver], here)
        return self._structs[receiver]

    def _struct_of(self, mention: Mention, here: Guard) -> Struct | None:
        if mention.form in (shapes.FIELD, shapes.PART):
            return self._records.step(self._struct(mention.receiver, here), mention.name, here)
        if mention.form == shapes.DECLARED:
            return self._records.of_type(mention.type)
        return self._records.of_name(mention.name) if mention.form in (shapes.WORD, shapes.CALL) else None
