"""Binds the names that were found by scanning: all of C, and what C++'s parser did not read."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import Choices, is_worth_asking
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.members import Members, accesses
from edgewise.languages.c.records import Records
from edgewise.languages.c.shapes import BRACKETED_CALL, CALL, TAG, WORD, Entry, Guard, Mention, Passage
from edgewise.languages.c.view import MACROS, View

_COUNTED = [Arguments(count) for count in range(16)]
_TYPES = ("class", "enum", "alias")
_CALLED = ("function", "macro", "word-macro", "variable", *_TYPES)
_NAMED = ("function", "word-macro", "variable", *_TYPES)
_MEMBERS = (shapes.FIELD, shapes.MEMBER_CALL)
_NO_SITES = (shapes.PARAMETER, shapes.PART, shapes.DECLARED)


class _Meaning(NamedTuple):
    """What a name is. A variable or a constant has the kind `read`, and `entry` is the likeliest declaration."""

    kind: SiteKind
    verdict: Verdict
    entry: Entry | None = None


class Mentions:
    """`guess` gives C++'s verdict on a call whose context is not known, from the name and whether it is a member's."""

    def __init__(
        self,
        view: View,
        choices: Choices,
        records: Records,
        holders: Holders,
        guess: Callable[[str, bool, int], Verdict] | None,
    ) -> None:
        self._view, self._choices, self._records, self._holders, self._guess = view, choices, records, holders, guess
        self._meanings: dict[tuple[int, str, Guard, bool], _Meaning | None] = {}

    def sites(self, passage: Passage) -> Iterator[Site]:
        view, is_guarded = self._view, len(self._view.body.guards) > 1
        members = Members(view, self._choices, self._records, self._holders, passage)
        for number, mention in enumerate(passage.mentions):
            form = mention.form
            here = view.guard(mention.line) if is_guarded else ()
            if form == CALL and view.may_discard(mention.name):
                members.unasked_until = max(members.unasked_until, mention.line + mention.lines)
            if form == shapes.MEMBER_CALL and self._guess:
                yield _call(mention, passage, self._guess(mention.name, True, mention.count))
            elif form in _MEMBERS:
                yield from members.sites(mention, here, passage.handed.get(number))
            elif form == shapes.LOCAL_CALL:
                yield _call(mention, passage, unresolved("local-value"))
            elif form in (shapes.TESTED, shapes.LEFT_OVER):
                yield from self._value_alone(mention, passage, here)
            elif form not in _NO_SITES:
                handed = passage.handed.get(number)
                if handed and (access := view.access_as_field(*handed)):
                    yield from members.named_by_argument(number, here, access)
                else:
                    yield from self._name(mention, passage, handed, here)
        for call in passage.calls:
            if verdict := self._holders.verdict(call.sources, call.count):
                yield Site("dispatch", call.line, call.column, call.name, passage.source, verdict)

    def _name(self, mention: Mention, passage: Passage, handed: tuple[str, int] | None, here: Guard) -> Iterator[Site]:
        view, form, name = self._view, mention.form, mention.name
        if form == WORD and not view.is_named(name):
            yield from self._register(mention, passage)
            return
        is_called_by_macro = handed is not None and view.calls_argument(*handed)
        meaning = self._meaning(CALL if is_called_by_macro else form, mention, passage, here)
        if meaning is None or (is_called_by_macro and not meaning.verdict.in_project):
            return
        kind, verdict, entry = meaning
        if kind == "read":
            yield from self._variable(mention, passage, meaning, handed)
        elif kind == "call":
            yield _call(mention, passage, verdict)
        else:
            # A server cannot find a symbol for a struct that no file is seen to define.
            ask = not passage.in_macro and is_worth_asking(verdict) and entry is not None
            yield Site(kind, mention.line, mention.column, name, passage.source, verdict, ask=ask)
        is_function = entry.kind == "function" if entry else self._guess is not None
        if kind == "reference" and is_function and handed and not view.is_named(handed[0]) and not handed[0].isupper():
            yield Site(
                "dispatch",
                mention.line,
                mention.column,
                name,
                passage.source,
                resolved("handed-over", verdict.targets[0]),
            )

    def _variable(
        self, mention: Mention, passage: Passage, meaning: _Meaning, handed: tuple[str, int] | None
    ) -> Iterator[Site]:
        _, verdict, entry = meaning
        if verdict.in_project:
            # A server names the `extern` declaration, which is no symbol.
            ask = not passage.in_macro and bool(entry and entry.id) and is_worth_asking(verdict)
            access = self._view.assigns_argument(*handed) if handed else 0
            yield from accesses(mention, passage.source, verdict, ask, access or mention.access)
        if mention.form in (CALL, BRACKETED_CALL):
            yield _call(mention, passage, unresolved("variable-value"))
            if entry and (held := self._holders.of_variable(entry, mention.count)):
                yield Site("dispatch", mention.line, mention.column, mention.name, passage.source, held)

    def _value_alone(self, mention: Mention, passage: Passage, here: Guard) -> Iterator[Site]:
        """A word in an `#if`, or one of C++ whose surroundings are not known."""
        view, name = self._view, mention.name
        if not view.is_named(name):
            yield from self._register(mention, passage)
            return
        if macros := [entry for entry in view.seen(name) if entry.kind in (*MACROS, "setting")]:
            is_value = mention.form == shapes.TESTED or any(entry.flags & shapes.VALUE for entry in macros)
            verdict = self._choices.choose(macros, here) if is_value else None
        else:
            verdict = self._only("variable", name) if mention.form == shapes.LEFT_OVER else None
        if verdict and verdict.in_project and macros and all(entry.kind == "macro" for entry in macros):
            yield Site("call", mention.line, mention.column, name, passage.source, verdict, ask=False)
        elif verdict and verdict.in_project:
            yield from accesses(mention, passage.source, verdict, False, mention.access)

    def _register(self, mention: Mention, passage: Passage) -> Iterator[Site]:
        if path := self._view.register_file(mention.name):
            yield from accesses(
                mention, passage.source, resolved("import", f"{path}::{mention.name}"), False, shapes.READ
            )

    def _meaning(self, form: int, mention: Mention, passage: Passage, here: Guard) -> _Meaning | None:
        name, own_macros = mention.name, self._view.body.macros
        if name in own_macros:
            # Within its own definition, a macro's name is not expanded.
            is_itself = passage.in_macro and any(each == passage.source for _, each in own_macros[name])
            if is_itself and form not in (CALL, BRACKETED_CALL):
                return None
            form = BRACKETED_CALL if is_itself else form
            meaning = self._look_up(form, name, here, None if passage.in_macro else mention.line)
        else:
            key = form, name, here, passage.in_macro
            if key not in self._meanings:
                self._meanings[key] = self._look_up(form, name, here, None if passage.in_macro else mention.line)
            meaning = self._meanings[key]
        if self._guess is None or (meaning and meaning.entry and meaning.entry.kind in MACROS):
            return meaning
        if form == CALL:
            return _Meaning("call", self._only("function", name) or self._guess(name, False, mention.count))
        if meaning is None and form == WORD:
            if verdict := self._only("function", name):
                return _Meaning("reference", verdict)
            if verdict := self._only("variable", name):
                return _Meaning("read", verdict)
        return meaning

    def _only(self, kind: str, name: str) -> Verdict | None:
        """Where the namespace around a name is not known, but only one thing in sight has the name."""
        entries = self._view.in_sight(name)
        if any(entry.kind != kind or (entry.flags & shapes.MEMBER and kind == "function") for entry in entries):
            return None
        # A field cannot be meant outside its class, but a constant of the class can.
        if kind == "variable" and not (name[:1].isupper() or shapes.is_named_like_data(name)):
            return None
        targets = {next(iter(self._view.bodies(entry))) for entry in entries} - {""}
        return resolved("only-definition", *targets) if len(targets) == 1 else None

    def _look_up(self, form: int, name: str, here: Guard, line: int | None) -> _Meaning | None:
        """`line` is None within a macro, which may be used anywhere."""
        found = self._in_sight(form, name, here, line)
        if found:
            verdict = self._choices.choose(found, here)
        else:
            found, verdict = self._from_afar(form, name, in_macro=line is None)
        if not found:
            return _Meaning("call" if form == CALL else "type_ref", verdict) if form in (CALL, TAG) else None
        best = next((entry for entry in found if verdict.targets[:1] == (entry.id,)), found[0])
        if best.kind in _TYPES:
            return _Meaning("type_ref", verdict, best)
        if best.kind in ("variable", "setting"):
            return _Meaning("read", verdict, best)
        return _Meaning("reference" if form == WORD else "call", verdict, best)

    def _in_sight(self, form: int, name: str, here: Guard, line: int | None) -> list[Entry]:
        seen, kinds = self._view.seen(name), _kinds(form)
        found = [entry for entry in seen if entry.kind in kinds and entry.kind not in MACROS and _has_form(entry, form)]
        if form != TAG and len(found) < len(seen):
            found += [entry for entry in self._view.macros(name, line, here) if entry.kind in kinds]
        if form == WORD and all(entry.kind in ("word-macro", "variable") for entry in found):
            found += [entry for entry in seen if entry.flags & shapes.VALUE]
        return found

    def _from_afar(self, form: int, name: str, in_macro: bool) -> tuple[list[Entry], Verdict]:
        """No visible file declares the name. Its header may be beyond sight, or be included by the includer."""
        view = self._view
        unseen = {e: weight for e, weight in view.unseen(name, (), _kinds(form)).items() if _has_form(e, form)}
        if not unseen and form == WORD:
            unseen = {e: weight for e, weight in view.unseen(name, (), ("setting",)).items() if e.flags & shapes.VALUE}
        if not unseen:
            return [], self._choices.foreign(name)
        in_headers = {entry: weight for entry, weight in unseen.items() if shapes.is_header(entry.path)}
        if form == TAG:
            unseen = in_headers or unseen
        elif view.sees_all and not in_macro:
            # All its headers are known, so only a linker can still supply the name.
            unseen = {entry: weight for entry, weight in unseen.items() if form == CALL and _is_linked_function(entry)}
        elif form == WORD and not in_headers:
            unseen = {}
        return list(unseen), self._choices.weigh(unseen) if unseen else external("outside-import", name)


def _call(mention: Mention, passage: Passage, verdict: Verdict) -> Site:
    count, arguments = mention.count, None
    if count >= 0:
        # A macro's parameter may stand for several arguments.
        is_usual = not passage.in_macro and count < len(_COUNTED)
        arguments = _COUNTED[count] if is_usual else Arguments(count, spread=passage.in_macro)
    # A server has nothing to say within a macro's definition, and takes `(name)` for the macro.
    ask = not passage.in_macro and mention.form != BRACKETED_CALL and is_worth_asking(verdict)
    return Site("call", mention.line, mention.column, mention.name, passage.source, verdict, arguments, ask=ask)


def _kinds(form: int) -> tuple[str, ...]:
    return ("class", "enum") if form == TAG else _CALLED if form == CALL else _NAMED


def _has_form(entry: Entry, form: int) -> bool:
    return form == TAG or not entry.flags & shapes.TAG_ONLY


def _is_linked_function(entry: Entry) -> bool:
    return entry.kind == "function" and entry.flags & (shapes.HAS_BODY | shapes.INTERNAL) == shapes.HAS_BODY
