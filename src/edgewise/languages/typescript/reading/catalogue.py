"""What other files may look up in this one: the entries of its interface, and its postings."""

from collections.abc import Iterable

from edgewise.binding.project import Posting
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import GLOBALS
from edgewise.languages.typescript.paths import DECLARATION_FILES, file_key, star_key
from edgewise.languages.typescript.reading.settling import may_hold_code
from edgewise.languages.typescript.reading.walk import Walk


class Catalogue:
    """`additions` are the shapes whose members may be added to a type that is declared elsewhere."""

    def __init__(self, walk: Walk, additions: list[Ref]) -> None:
        self.entries: t.Members = {}
        self.postings: dict[str, object] = {}
        self._walk, self._table = walk, walk.table
        self._roles: dict[str, int] = {}
        self._offers()
        self._shapes()
        self._calls()
        self._passings()
        for ref in additions:
            for name in walk.shape(ref).members:
                self._add_role(name, listings.ADDED)
        self.postings |= listings.ROLES.entries(self._roles)
        offers, path = walk.offers, walk.file.path
        is_seen_by_all = walk.typed and (offers.is_module or path.endswith(DECLARATION_FILES))
        if is_seen_by_all and (offers.globals or offers.modules or additions):
            self.postings |= listings.AMBIENT.entries({"": True})

    def _list(self, listing: Posting[bool], name: str, *refs: Ref) -> None:
        self.entries.setdefault(listings.key(listing.kind, name), []).extend(refs)
        self.postings |= listing.entries({name: True})

    def _add_role(self, name: str, role: int) -> None:
        if role:
            self._roles[name] = self._roles.get(name, 0) | role

    def _offers(self) -> None:
        offers = self._walk.offers
        if offers.commonjs:
            offers.exports.setdefault(t.REQUIRED, [offers.commonjs])
        for name, refs in offers.exports.items():
            self.entries[listings.key(listings.EXPORT, name)] = refs
            if name not in (t.REQUIRED, t.PROPS):
                role = self._role(refs)
                runs = listings.RUNNABLE_EXPORT if role & listings.RUNNABLE else 0
                self._add_role(name, listings.OFFERED | runs | role & (listings.FIELD | listings.STORED))
        for listing, declared in ((listings.GLOBAL, offers.globals), (listings.MODULE, offers.modules)):
            for name, refs in declared.items():
                self._list(listing, name, *refs)
        for listing, name, ref in offers.listed:
            self._list(listing, name, ref)
        stars: dict[str, list[str]] = {}
        for specifier in offers.stars:
            stars.setdefault(star_key(self._walk.file.path, specifier), []).append(specifier)
        self.postings |= listings.STAR.entries(stars)

    def _shapes(self) -> None:
        for ref, shape in enumerate(self._table.terms):
            if type(shape) is not t.Shape:
                continue
            for name, refs in (*shape.members.items(), *shape.statics.items()):
                if shape.kind == "enum":
                    role = listings.FIELD | listings.STORED
                else:
                    role = listings.FIELD if name == "constructor" else self._role(refs)
                self._add_role(name, role)
                if role & ~listings.FIELD:
                    self.entries.setdefault(listings.key(listings.OWNER, name), []).append(ref)
            if shape.kind == "class" and not shape.local:
                self._class(ref, shape)

    def _class(self, ref: Ref, shape: t.Shape) -> None:
        if not self._walk.typed and shape.members:
            self._list(listings.CLASS, shape.name, ref)
        for parent in map(self._table.at, shape.parents):
            if isinstance(parent, t.Import) and parent.name in (t.REQUIRED, "default"):
                self._list(listings.HEIR, file_key(parent.specifier), ref)
            elif isinstance(parent, t.Import | t.Global | t.Member | t.Shape):
                self._list(listings.HEIR, parent.name, ref)

    def _role(self, declarations: Iterable[Ref]) -> int:
        role = 0
        for term in map(self._table.at, declarations):
            if isinstance(term, t.Merged):
                role |= self._role(term.declarations)
            elif isinstance(term, t.Variable) and term.role in ("getter", "setter"):
                role |= listings.ACCESSOR
            elif isinstance(term, t.Variable) and term.role in ("variable", "field"):
                role |= listings.ALIAS if self._may_be_alias(term) else listings.FIELD
                role |= listings.STORED if term.symbol or self._is_second_name(term) else 0
            elif not isinstance(term, t.Alias) and not t.is_shape(term, "interface"):
                role |= listings.METHOD
        return role

    def _is_second_name(self, export: t.Variable) -> bool:
        value = self._table.at(export.values[0]) if export.values and not export.local else None
        return isinstance(value, t.Variable) and value.role == "variable" and bool(value.symbol)

    def _may_be_alias(self, variable: t.Variable) -> bool:
        """Whether it may be another name for a function or a class."""
        if not variable.fixed or not variable.values:
            return False
        value = self._table.at(variable.values[0])
        if isinstance(value, t.Variable):
            return value.role in ("definition", "wrapped") or (value.fixed and not value.local)
        if isinstance(value, t.Member):
            receiver = self._table.at(value.receiver)
            return not isinstance(receiver, t.Parameter) and not (isinstance(receiver, t.Variable) and receiver.local)
        return isinstance(value, t.Function | t.Import | t.Merged) or t.is_shape(value, "class")

    def _calls(self) -> None:
        """The calls that may reach a function of the project. In TypeScript, only those that pass a function."""
        table = self._table
        for name, ref in self._walk.notes.calls:
            call = table.get(ref, t.Call)
            callee = table.at(call.callee)
            if isinstance(callee, t.Parameter) or self._is_on_global(callee):
                continue
            if isinstance(callee, t.Import):
                name = file_key(callee.specifier) if callee.name in (t.REQUIRED, "default") else callee.name
            if self._walk.typed:
                arguments = [each if self._is_code(each) else 0 for each in call.arguments]
                if not any(arguments):
                    continue
                ref = table.add(t.Call(call.callee, arguments, constructs=call.constructs))
            self._list(listings.CALL, name, ref)

    def _is_on_global(self, callee: t.Term) -> bool:
        first = self._table.at(callee.receiver) if isinstance(callee, t.Member) else callee
        return isinstance(first, t.Global) and (first is not callee or first.name in GLOBALS)

    def _is_code(self, ref: Ref) -> bool:
        """Whether a value is likely to be a function. Of a parameter, only its declared type can show that."""
        term = self._table.at(ref)
        if isinstance(term, t.Variable) and term.role == "field" and term.values:
            return self._is_code(term.values[0])
        if isinstance(term, t.Parameter):
            return isinstance(self._table.at(term.declared), t.Function)
        if isinstance(term, t.Shape):
            return term.kind == "class"
        return may_hold_code(self._table, ref, 1)

    def _passings(self) -> None:
        table, notes = self._table, self._walk.notes
        for member, value in notes.field_values:
            if self._is_code(value):
                self._list(listings.FIELD_GIVEN, table.get(member, t.Member).name, table.add(t.Passing(member, value)))
        for container, value in notes.stores:
            term = table.at(container)
            if isinstance(term, t.Import | t.Member | t.Global) and self._is_code(value):
                self._list(listings.STORED_IN, term.name, table.add(t.Passing(container, value)))
        for event, emitter, listener in notes.listeners:
            if may_hold_code(table, listener):
                self._list(listings.LISTENER, event, table.add(t.Passing(emitter, listener)))
