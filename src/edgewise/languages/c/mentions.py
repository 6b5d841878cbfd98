"""Binds the names that were found by scanning: all of C, and what C++'s parser did not read."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import TYPES, Choices, is_worth_asking
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.members import Members, accesses
from edgewise.languages.c.records import Records
from edgewise.languages.c.shapes import BRACKETED_CALL, CALL, TAG, WORD, Entry, Guard, Mention, Passage
from edgewise.languages.c.view import MACROS, View

_COUNTED = [Arguments(count) for count in range(16)]
_CALLED = ("function", "macro", "word-macro", "variable", *TYPES)
_NAMED = ("function", "word-macro", "variable", *TYPES)
_KINDS = {TAG: ("class", "enum"), CALL: _CALLED, BRACKETED_CALL: _NAMED, WORD: _NAMED}
_NAMES = frozenset(_KINDS)
_MEMBERS = (shapes.FIELD, shapes.MEMBER_CALL)
_NO_SITES = frozenset((shapes.PARAMETER, shapes.PART, shapes.DECLARED))


class _Meaning(Struct, gc=False):
    """What a name is. A variable or a constant has the kind `read`, and `entry` is the likeliest declaration.

    `ask` says whether a server could tell more about a use that is no call.
    """

    kind: SiteKind
    verdict: Verdict
    entry: Entry | None = None
    ask: bool = False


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
        self._meanings: dict[tuple[int, str, Guard, bool, int], _Meaning | None] = {}
        self._sites: list[Site] = []

    def sites(self, passage: Passage) -> list[Site]:
        view, all_handed = self._view, passage.handed
        sites = self._sites = []
        members = Members(view, self._choices, self._records, self._holders, passage)
        first = until = 0
        here: Guard = ()
        for number, mention in enumerate(passage.mentions):
            form = mention.form
            if form in _NO_SITES:
                continue
            if not first <= mention.line < until:
                first, until, here = view.stretch(mention.line)
            handed = all_handed.get(number)
            if form in _NAMES:
                if form == CALL:
                    members.calls.append(mention)
                if handed and (access := view.access_as_field(*handed)):
                    sites += members.named_by_argument(number, here, access)
                else:
                    self._name(mention, passage, handed, here)
            elif form == shapes.MEMBER_CALL and self._guess:
                sites.append(_call(mention, passage, self._guess(mention.name, True, mention.count)))
            elif form in _MEMBERS:
                sites += members.sites(mention, here, handed)
            elif form == shapes.LOCAL_CALL:
                sites.append(_call(mention, passage, unresolved("local-value")))
            else:
                sites += self._value_alone(mention, passage, here)
        for call in passage.calls:
            if verdict := self._holders.verdict(call.sources, call.count):
                sites.append(Site("dispatch", call.line, call.column, call.name, passage.source, verdict))
        return sites

    def _name(self, mention: Mention, passage: Passage, handed: tuple[str, int] | None, here: Guard) -> None:
        view, form, name, sites = self._view, mention.form, mention.name, self._sites
        if form == WORD and not view.is_named(name):
            sites += self._register(mention, passage)
            return
        is_called_by_macro = handed is not None and view.calls_argument(*handed)
        meaning = self._meaning(CALL if is_called_by_macro else form, mention, passage, here)
        if meaning is None or (is_called_by_macro and not meaning.verdict.in_project):
            return
        kind, verdict, ask = meaning.kind, meaning.verdict, meaning.ask and not passage.in_macro
        if kind == "call":
            sites.append(_call(mention, passage, verdict))
        elif kind == "read":
            if verdict.in_project:
                access = (handed and view.assigns_argument(*handed)) or mention.access
                sites += accesses(mention, passage.source, verdict, ask, access)
            if form in (CALL, BRACKETED_CALL):
                sites += self._variable_call(mention, passage, meaning.entry)
        else:
            sites.append(Site(kind, mention.line, mention.column, name, passage.source, verdict, ask=ask))
            if kind == "reference" and handed and self._is_run_by(handed[0], meaning.entry):
                run = resolved("handed-over", verdict.targets[0])
                sites.append(Site("dispatch", mention.line, mention.column, name, passage.source, run))

    def _is_run_by(self, callee: str, argument: Entry | None) -> bool:
        """A library is taken to run the function that it is given."""
        is_function = argument.kind == "function" if argument else self._guess is not None
        return is_function and not self._view.is_named(callee) and not callee.isupper()

    def _variable_call(self, mention: Mention, passage: Passage, variable: Entry | None) -> Iterator[Site]:
        yield _call(mention, passage, unresolved("variable-value"))
        if variable and (held := self._holders.of_variable(variable, mention.count)):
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

    def _register(self, mention: Mention, passage: Passage) -> list[Site]:
        if path := self._view.register_file(mention.name):
            return accesses(mention, passage.source, resolved("import", f"{path}::{mention.name}"), False, shapes.READ)
        return []

    def _meaning(self, form: int, mention: Mention, passage: Passage, here: Guard) -> _Meaning | None:
        name, in_macro, own_macros, era = mention.name, passage.in_macro, self._view.body.macros, 0
        if name in own_macros and not in_macro:
            era = self._view.macro_era(name, mention.line)
        elif name in own_macros and any(each == passage.source for _, each in own_macros[name]):
            # Within its own definition, a macro's name is not expanded.
            if form not in (CALL, BRACKETED_CALL):
                return None
            form = BRACKETED_CALL
        key = form, name, here, in_macro, era
        meaning = self._meanings.get(key)
        if meaning is None and key not in self._meanings:
            meaning = self._meanings[key] = self._look_up(form, name, here, None if in_macro else mention.line)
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
            # A server cannot find a symbol for a struct that no file is seen to define.
            return _Meaning("call" if form == CALL else "type_ref", verdict) if form in (CALL, TAG) else None
        best = found[0]
        if len(found) > 1:
            best = next((entry for entry in found if verdict.targets[:1] == (entry.id,)), best)
        ask = is_worth_asking(verdict)
        if best.kind in TYPES:
            return _Meaning("type_ref", verdict, best, ask)
        if best.kind in ("variable", "setting"):
            # A server names the `extern` declaration, which is no symbol.
            return _Meaning("read", verdict, best, ask and bool(best.id))
        return _Meaning("reference" if form == WORD else "call", verdict, best, ask)

    def _in_sight(self, form: int, name: str, here: Guard, line: int | None) -> list[Entry]:
        seen, kinds = self._view.seen(name), _KINDS[form]
        found: list[Entry] = []
        has_macros = False
        for entry in seen:
            if entry.kind in MACROS:
                has_macros = True
            elif entry.kind in kinds and (form == TAG or not entry.flags & shapes.TAG_ONLY):
                found.append(entry)
        if has_macros and form != TAG:
            found += [entry for entry in self._view.macros(name, line, here) if entry.kind in kinds]
        if form == WORD and len(found) < len(seen):
            found += _values_beside(found, seen)
        return found

    def _from_afar(self, form: int, name: str, in_macro: bool) -> tuple[list[Entry], Verdict]:
        """No visible file declares the name. Its header may be beyond sight, or be included by the includer."""
        view = self._view
        unseen = {e: weight for e, weight in view.unseen(name, (), _KINDS[form]).items() if _has_form(e, form)}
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


def _values_beside(found: list[Entry], seen: list[Entry]) -> list[Entry]:
    """The macros that stand for a value, unless the word is found to be a function or a type."""
    for entry in found:
        if entry.kind not in ("word-macro", "variable"):
            return []
    return [entry for entry in seen if entry.flags & shapes.VALUE]


def _has_form(entry: Entry, form: int) -> bool:
    return form == TAG or not entry.flags & shapes.TAG_ONLY


def _is_linked_function(entry: Entry) -> bool:
    return entry.kind == "function" and entry.flags & (shapes.HAS_BODY | shapes.INTERNAL) == shapes.HAS_BODY
