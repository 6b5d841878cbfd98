"""The sites of attributes: calls of methods, reads and writes of fields, and the keywords of records."""

from msgspec.structs import replace

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import Step
from edgewise.binding.namesakes import Surroundings
from edgewise.binding.sites import Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE
from edgewise.languages.python.context import FileContext
from edgewise.languages.python.dispatch import Dispatch, mark_receiver
from edgewise.languages.python.guesses import Question
from edgewise.languages.python.members import Aspect, Lookup
from edgewise.languages.python.name_sites import DECLARING, NameSites
from edgewise.languages.python.names import routed
from edgewise.languages.python.shapes import Role, Use, is_test_file, words
from edgewise.languages.python.values import Values

_CODE: frozenset[Role] = frozenset({"method", "class", "static", "property", "nested"})
_READ_IN_PASSING: frozenset[Role] = frozenset({"property", "nested"})
_TYPED = words("class-hierarchy declared-type assignment-flow import outside-import outside-type foreign-name")
_TYPED_DICTS = frozenset({f"{OUTSIDE}typing.TypedDict", f"{OUTSIDE}typing_extensions.TypedDict"})
_OF_EVERY_DEFINITION = words("__name__ __qualname__ __doc__ __module__ __dict__ __class__ __file__ __wrapped__")
_MOST_OTHER_MEMBERS = 6
_FAINTEST_FIELD = 0.03


class AttributeSites:
    def __init__(self, context: FileContext, names: NameSites, dispatch: Dispatch) -> None:
        self._context = context
        self._names = names
        self._dispatch = dispatch
        self._inference = context.analyses.inference
        self._classes = self._inference.classes
        self._members = context.analyses.members
        self._in_test = is_test_file(context.path)
        self._made: dict[tuple[object, ...], list[Site]] = {}
        self._guesses: dict[tuple[Question, str], tuple[Verdict, Verdict]] = {}

    def sites(self, use: Use) -> list[Site]:
        """The same use of the same receiver gives the same sites, at another place."""
        key = use.term, use.kind, use.arguments, use.receiver_name, use.passed_to
        made = self._made.get(key)
        if made is None:
            made = self._made[key] = self._new_sites(use)
            for site in made:
                if site.ask and site.verdict.evidence not in _TYPED:
                    site.untyped_unless = self._context.untyped.attribute(use.receiver, use.name)
            return made
        source = self._context.source(use)
        return [replace(site, line=use.line, column=use.column, source=source) for site in made]

    def of_keyword(self, use: Use) -> list[Site]:
        """A keyword sets the field of its name, unless a constructor that the project wrote takes it."""
        receiver = self._context.near.flow(use.receiver)
        record = v.single(receiver)
        if type(record) is not v.Instance:
            return []
        for constructor in ("__init__", "__new__"):
            for target in self._members.special_methods(record.id, constructor):
                parameters = self._inference.declarations.parameters(target)
                if any(p.name == use.name for p in parameters) or all(p.passing != "keyword_rest" for p in parameters):
                    return []
        members = self._classes.members(record.id, use.name)
        is_declared = any(member.in_body for _, member in members)
        field = self._classes.field(record.id, use.name) if is_declared else ""
        return self._by_rule(use, "write", field, "record-keyword") if field else self._missing(use, "write", receiver)

    def of_key(self, use: Use) -> list[Site]:
        """A literal key of a typed dict names its field."""
        receiver = self._context.near.flow(use.receiver)
        kind: SiteKind = "read" if use.kind == "key" else "write"
        for value in receiver.values:
            if type(value) is v.Instance and not _TYPED_DICTS.isdisjoint(self._classes.order(value.id)):
                field = self._classes.field(value.id, use.name)
                return self._by_rule(use, kind, field, "typed-key") if field else self._missing(use, kind, receiver)
        return []

    def of_literal_name(self, use: Use) -> list[Site]:
        """`getattr(boat, "length")`. Such code expects that the field may be missing, so that gives no site."""
        receiver = self._context.near.flow(use.receiver)
        if sites := self._of_library_constant(use, v.single(receiver)):
            return sites
        if "field" not in self._classes.roles(use.name):
            return []
        lookup = self._members.look_up(receiver, use.name)
        kind: SiteKind = "read" if use.kind == "name read" else "write"
        return [site for field in lookup.data[:1] for site in self._by_rule(use, kind, field, "literal-name")]

    def _by_rule(self, use: Use, kind: SiteKind, field: str, evidence: str) -> list[Site]:
        site = self._context.site(use, kind, resolved(evidence, field))
        site.ask = False  # A server would name a parameter, or nothing.
        return [site]

    def _missing(self, use: Use, kind: SiteKind, receiver: Values) -> list[Site]:
        """A class lacks the member, as after a rename. The site keeps the id that the member would have."""
        values = [value for value in receiver.values if value != v.NONE]
        if len(values) != 1 or receiver.open or not isinstance(values[0], v.Instance | v.Class) or use.name[:2] == "__":
            return []
        site = self._context.site(use, kind, Verdict("unresolved", "missing-member", (f"{values[0].id}.{use.name}",)))
        site.tentative = site.ask = False
        return [site]

    def _new_sites(self, use: Use) -> list[Site]:
        roles = self._classes.roles(use.name)
        receiver = self._context.near.flow(use.receiver)
        if (sites := self._on_module(use, receiver, roles)) is not None:
            return sites
        lookup = self._members.look_up(receiver, use.name)
        if not lookup.tells and roles - {"global"}:
            lookup = self._members.look_up(self._context.far.flow(use.receiver), use.name)
        if use.receiver in self._context.tested:
            lookup.receiver = lookup.receiver.doubted(Doubt.NARROWING)
        if use.kind == "call":
            return self._call(use, lookup, roles)
        if use.kind in DECLARING:
            verdict = self._found(lookup, "code" if lookup.code or not lookup.data else "data", roles)
            return [self._context.site(use, DECLARING[use.kind], verdict or self._guessed(use, lookup, roles)[0])]
        return self._access(use, lookup, roles)

    def _on_module(self, use: Use, receiver: Values, roles: frozenset[Role]) -> list[Site] | None:
        """The sites for an attribute of a module, of the project's or of a library's."""
        value = v.single(receiver)
        if type(value) is v.Module:
            bindings = routed(
                self._inference.names.in_module(value, use.name), "import" if value.sure else "loose-import"
            )
            # A module that lacks the name may have put an object in its own place.
            if bindings or use.kind != "call" or "method" not in roles:
                sites = self._names.sites(use, self._names.meaning_of(bindings, use))
                return sites if bindings or use.kind in ("call", *DECLARING) else self._missing_in(use, value)
        elif type(value) is v.External and receiver.step == Step.RULE:
            if use.kind != "call" and use.kind not in DECLARING:
                return self._of_library_constant(use, value)
            # Further down a chain, as in `request.user.save()`, an outside object may hold one of the project's.
            is_deep = type(self._context.body.terms[use.receiver]) is t.Attribute and "method" in roles
            is_doubtful = is_deep and (not value.name or v.is_third_party(value.name))
            qualified = f"{value.name}.{use.name}" if value.name else None
            verdict = self._members.outside("outside-chain" if is_doubtful else "outside-import", qualified)
            self._dispatch.note_call(use, verdict)
            return [self._context.site(use, DECLARING.get(use.kind, "call"), replace(verdict, capped=is_doubtful))]
        return None

    def _of_library_constant(self, use: Use, holder: v.Value | None) -> list[Site]:
        """This gives no edge. A framework's model may know it for one of the project's settings."""
        if type(holder) is not v.External or not use.name.isupper() or not v.is_third_party(holder.name):
            return []
        kind: SiteKind = "write" if use.kind in ("write", "name written") else "read"
        site = self._context.site(use, kind, external("outside-import", f"{holder.name}.{use.name}"))
        site.ask = False
        return [site]

    def _missing_in(self, use: Use, module: v.Module) -> list[Site]:
        if not module.path or use.name[:2] == "__":
            return []
        verdict = Verdict("unresolved", "missing-member", (f"{module.path}::{use.name}",))
        site = self._context.site(use, "write" if use.kind == "write" else "read", verdict)
        site.tentative = site.ask = False
        return [site]

    def _found(self, lookup: Lookup, aspect: Aspect, roles: frozenset[Role]) -> Verdict | None:
        """The verdict by what is known of the receiver, or by its subclasses if its own class lacks the member."""
        verdict = self._members.verdict(lookup, aspect) if lookup.tells else None
        values = lookup.receiver.values
        is_lacking = not (lookup.code or lookup.has_field or lookup.name in v.OBJECT_MEMBERS)
        may_be_below = bool(roles & _CODE) if aspect == "code" else "field" in roles
        if is_lacking and may_be_below and len(values) == 1 and isinstance(values[0], v.OBJECTS):
            return self._members.through_subclasses(values[0], lookup.name, aspect) or verdict
        return verdict

    def _guessed(self, use: Use, lookup: Lookup, roles: frozenset[Role]) -> tuple[Verdict, Verdict]:
        """The ranked functions and classes, and the ranked fields."""
        if roles <= {"global"}:
            return _without_members(roles), _without_members(roles)
        used = [name for name in self._context.members_used.get(use.receiver, ()) if name != use.name]
        others = frozenset(used[:_MOST_OTHER_MEMBERS])
        question = Question(use.name, lookup.receiver, use.receiver_name, others, use.arguments)
        # The ranking differs from one function to the next only where that is a candidate itself.
        key = question, self._context.source(use) if use.name in use.source else ""
        if key not in self._guesses:
            self._guesses[key] = self._ranked(*key, roles)
        return self._guesses[key]

    def _ranked(self, question: Question, caller: str, roles: frozenset[Role]) -> tuple[Verdict, Verdict]:
        context, nothing = self._context, _without_members(roles)
        here = Surroundings(context.path, context.imports, self._in_test, caller)
        verdict = context.analyses.guesses.guessed(question, here, context.in_sight).doubted(question.receiver.doubts)
        if not roles & _CODE:
            return nothing, _part(verdict, verdict.targets, _FAINTEST_FIELD)
        if "field" not in roles or question.arguments is not None:
            return verdict, nothing
        fields = tuple([target for target in verdict.targets if self._is_field(target, question.name)])
        code = tuple([target for target in verdict.targets if target not in fields])
        return _part(verdict, code, 0.0), _part(verdict, fields, _FAINTEST_FIELD)

    def _is_field(self, target: str, name: str) -> bool:
        owner = target.rpartition(".")[0]
        return owner in self._classes.owners(name, True) and self._classes.field(owner, name) == target

    def _call(self, use: Use, lookup: Lookup, roles: frozenset[Role]) -> list[Site]:
        context, receiver = self._context, lookup.receiver
        verdict = self._found(lookup, "code", roles)
        field = self._members.verdict(lookup, "data") if lookup.data else None
        if verdict is None:
            verdict, field = self._guessed(use, lookup, roles)
        sites = []
        if verdict.outcome == "resolved" and self._members.role(verdict.targets[0]) == "property":
            sites += self._dispatch.implicit(use, verdict.targets, receiver)
            sites.append(context.site(use, "reference", verdict))
            sites[-1].ask = False
            verdict = unresolved("field-value")
        call = context.site(use, "call", verdict)
        mark_receiver(call, receiver)
        self._drop_receiver_argument(call, receiver)
        self._dispatch.note_call(use, verdict)
        sites.append(call)
        if field and field.in_project:
            sites.append(context.site(use, "read", field))
            # Asked about a field that is called, a server may name only the class or the function in it.
            sites[-1].ask = field.outcome != "resolved"
        if verdict.evidence == "field-value" or use.name == "__class__":
            sites += self._dispatch.of_value(use)
        elif verdict.outcome == "resolved":
            sites += self._dispatch.of_named(use, verdict.targets)
        elif not (lookup.code or lookup.has_field or lookup.outside):
            sites += self._dispatch.of_attribute_hook(use, receiver)
        return sites

    def _drop_receiver_argument(self, call: Site, receiver: Values) -> None:
        """`Base.save(self)` passes no argument but its receiver."""
        value, verdict = v.single(receiver), call.verdict
        is_unbound = type(value) is v.Class and verdict.outcome == "resolved"
        is_method = is_unbound and self._members.role(verdict.targets[0]) == "method"
        if call.arguments and (is_method or call.name == "__new__"):
            call.arguments = replace(call.arguments, count=max(0, call.arguments.count - 1))

    def _access(self, use: Use, lookup: Lookup, roles: frozenset[Role]) -> list[Site]:
        """An attribute that is read or written. It may be a field, a property, or a method taken as a value."""
        kind: SiteKind = "write" if use.kind == "write" else "read"
        receiver = lookup.receiver
        code, data = self._found(lookup, "code", roles), self._found(lookup, "data", roles)
        # What is only read on the way to something else is hardly a method.
        is_wanted = "field" in roles or roles & (_CODE if use.kind == "reference" else _READ_IN_PASSING)
        is_lacking = self._is_lacking(lookup)
        # An object that a library made may be a proxy for one of the project's.
        is_unknown = (code is None and data is None) or _is_made_by_library(lookup)
        if is_unknown and is_wanted and use.name not in _OF_EVERY_DEFINITION:
            code, data = self._guessed(use, lookup, roles)
        sites = self._of_code(use, code, receiver) if code and code.in_project else []
        if data and data.outcome == "resolved":
            for site in sites:
                # Where the field is another name for a function, a server names only the field.
                site.ask = bool(site.verdict.doubts)
            sites += self._dispatch.of_access(use, receiver, data.targets)
        if kind == "write" and not is_lacking:
            sites += self._dispatch.of_attribute_hook(use, receiver)
        if data and (data.in_project or self._may_be_field(data, lookup, roles)):
            sites.append(self._context.site(use, kind, data))
        if is_lacking and not (data and data.evidence == "subclass-member"):
            hooks = self._dispatch.of_attribute_hook(use, receiver)
            return (hooks or self._missing(use, kind, receiver)) + sites
        return sites

    def _is_lacking(self, lookup: Lookup) -> bool:
        """Whether the receiver is of a project class in which no member of the name is known."""
        value = next((value for value in lookup.receiver.values if value != v.NONE), None)
        if lookup.code or lookup.has_field or lookup.receiver.open or not isinstance(value, v.Instance | v.Class):
            return False
        return lookup.doubtful or not lookup.outside

    def _may_be_field(self, verdict: Verdict, lookup: Lookup, roles: frozenset[Role]) -> bool:
        """Whether a server should look at a place for which layer 1 has no field."""
        is_open = bool(verdict.doubts) or (verdict.outcome == "unresolved" and not lookup.tells)
        return is_open and "field" in roles and not lookup.code

    def _of_code(self, use: Use, verdict: Verdict, receiver: Values) -> list[Site]:
        getters = [target for target in verdict.targets if self._members.role(target) == "property"]
        if use.kind == "write":
            setters = [f"{getter}#2" for getter in getters if self._members.role(f"{getter}#2") == "property"]
            return self._dispatch.implicit(use, setters, receiver) if verdict.outcome == "resolved" else []
        sites = [self._context.site(use, "reference", verdict)]
        if getters and verdict.outcome == "resolved":
            sites += self._dispatch.implicit(use, getters, receiver)
        elif getters:
            running = self._context.site(use, "dispatch", _part(verdict, tuple(getters), _FAINTEST_FIELD))
            running.tentative = running.virtual = True
            sites.append(running)
        if use.passed_to:
            likely = verdict.targets[:1] if verdict.shares and verdict.shares[0] >= 0.5 else ()
            sites += self._dispatch.handed_over(use, likely if verdict.shares else verdict.targets)
        return sites


def _is_made_by_library(lookup: Lookup) -> bool:
    value = v.single(lookup.receiver)
    return type(value) is v.Foreign and lookup.receiver.step != Step.DECLARED and v.is_third_party(value.type_name)


def _part(verdict: Verdict, targets: tuple[str, ...], least: float) -> Verdict:
    """Some of a verdict's ranked candidates."""
    if targets and len(targets) == len(verdict.shares) and verdict.shares[-1] >= least:
        return verdict
    kept = [
        pair for pair in zip(verdict.targets, verdict.shares, strict=False) if pair[0] in targets and pair[1] >= least
    ]
    if not kept:
        return unresolved(verdict.evidence).doubted(verdict.doubts)
    capped = verdict.capped or len(kept) < len(targets)
    chosen, shares = zip(*kept, strict=True)
    return replace(verdict, targets=chosen, shares=shares, capped=capped)


def _without_members(roles: frozenset[Role]) -> Verdict:
    """For an unknown receiver, where no class of the project has a method of the name."""
    if roles:
        return unresolved("field-value" if "field" in roles else "unknown-receiver")
    return external("foreign-name")
