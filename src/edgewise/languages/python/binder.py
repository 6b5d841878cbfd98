"""Turns a Python file's uses into sites."""

import contextlib
from operator import attrgetter

from msgspec.structs import replace

from edgewise.binding.flow import UNKNOWN, Flow, Step
from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.sites import Bound, Site, SiteKind, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.inference import Frame, Inference, Value, passes_receiver
from edgewise.languages.python.layout import Layout
from edgewise.languages.python.members import Members, Surroundings
from edgewise.languages.python.namespaces import OUTSIDE, Binding
from edgewise.languages.python.shapes import Body, Interface, Use
from edgewise.languages.python.untyped import Untyped, UntypedMembers

_HOPS = 2
_LONGEST_CHAIN = 12
_LINKS = (t.ATTRIBUTE, t.CALL, t.ITEM, t.ITERATED, t.LOCAL, t.AWAITED)
_BY_RULE = frozenset({"class-hierarchy", "import", "outside-import", "foreign-name"})
_FIELDS = frozenset({"field"})
_NOT_FIELDS = frozenset({"method", "class", "static", "property", "nested"})
_KINDS: dict[str, SiteKind] = {"call": "call", "type_ref": "type_ref", "import": "import", "inherits": "inherits"}


class PythonBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        inference = Inference(project)
        self._members, self._untyped = Members(inference), UntypedMembers(inference)

    def bind(self, path: str, body: Body) -> Bound:
        return _FileBinder(self._members, self._untyped, path, body).bound()


class _FileBinder:
    def __init__(self, members: Members, untyped: UntypedMembers, path: str, body: Body) -> None:
        self.members = members
        self.inference = members.inference
        self.project = members.project
        self.path = path
        self.body = body
        # Most receivers are known without following any parameter, which is the costly step.
        self.near = Frame(self.inference, path, body.terms, 0)
        self.far = Frame(self.inference, path, body.terms, _HOPS)
        self.untyped = Untyped(untyped, self.near, body.terms, frozenset(body.tested))
        self.sites: list[Site] = []
        self.names: dict[tuple[int, bool], tuple[Verdict, str | None]] = {}
        self.roles: dict[str, frozenset[str]] = {}
        self.attributes: dict[tuple[object, ...], list[Site]] = {}
        self.imports = self._imported_files()
        self.here = Surroundings(path, self.imports, body.uses)

    def bound(self) -> Bound:
        for use in self.body.uses:
            try:
                if use.kind == "overrides":
                    self._override(use)
                elif use.kind in ("dispatch", "store"):
                    self._implicit(use)
                elif use.receiver >= 0:
                    self._attribute(use)
                elif use.kind != "qualifier":
                    self._name(use)
            except TooDeepError:
                if use.kind in _KINDS:
                    self._add(use, unresolved("too-deep"))
        self.sites.sort(key=attrgetter("line", "column"))
        module = self.inference.modules.qualified_name(self.path)
        entries = [f"{self.path}::{name}" for name in self.project.layout.entries.get(module, ())]
        return Bound(self.sites, self.imports, f"{module}.", self._stubbed(), {}, self._shadows(), entries)

    def _imported_files(self) -> list[str]:
        modules, found = self.inference.modules, []
        for index in self.body.imports:
            _, _, level, dotted, name = self.body.terms[index]
            names = dotted.split(".")
            found += [
                modules.find(self.path, level, ".".join(names[:count])).path for count in range(1, len(names) + 1)
            ]
            if name:
                found.append(modules.inside(modules.find(self.path, level, dotted), name).path)
                with contextlib.suppress(TooDeepError):
                    found += [binding.path for binding in self.inference.imported(self.path, level, dotted, name)]
        paths = [path for path in dict.fromkeys(found) if path]
        return paths + [f"{path}i" for path in paths if self.project.exists(f"{path}i")]

    def _stubbed(self) -> dict[str, str]:
        """A stub's symbols are those of the module beside it."""
        real = self.path.removesuffix("i")
        if real == self.path or not self.project.exists(real):
            return {}
        stub, module = self.project.interface(self.path), self.project.interface(real)
        defined = {*module.functions, *module.classes, *module.variables}
        declared = (*stub.functions, *stub.classes, *stub.variables)
        return {f"{self.path}::{local}": f"{real}::{local}" for local in declared if local in defined}

    def _shadows(self) -> list[tuple[str, str]]:
        """With several bases, a method also hides those of its name further on in the order."""
        pairs: list[tuple[str, str]] = []
        for local, shape in self.project.interface(self.path).classes.items():
            with contextlib.suppress(TooDeepError):
                pairs += self.members.hidden_in(f"{self.path}::{local}") if len(shape.bases) > 1 else ()
        return list(dict.fromkeys(pairs))

    def _add(self, use: Use, verdict: Verdict, kind: SiteKind | None = None) -> Site:
        kind = kind or _KINDS.get(use.kind, "reference")
        site = Site(
            kind, use.line, use.column, use.name, self._source(use), verdict, use.arguments, kind == "reference"
        )
        self.sites.append(site)
        return site

    def _source(self, use: Use) -> str:
        return f"{self.path}::{use.source}" if use.source else self.path

    def _name(self, use: Use) -> None:
        key = use.term, use.kind in ("call", "reference")
        if key not in self.names:
            self.names[key] = self._of_bindings(self.inference.bindings(self.path, self.body.terms, use.term), key[1])
        verdict, variable = self.names[key]
        if use.kind != "call" or verdict.evidence != "local-value" or not self._call_of_held_method(use):
            self._add_named(use, verdict, variable)

    def _call_of_held_method(self, use: Use) -> bool:
        """After `write = out.write`, a call of `write` is as one of `out.write`. Returns whether that gave a target."""
        index, term = use.term, self.body.terms[use.term]
        for _ in range(3):
            if term[0] in (t.LOCAL, t.UNION) and len(term[1]) == 1:
                index, term = term[1][0], self.body.terms[term[1][0]]
        if term[0] != t.ATTRIBUTE:
            return False
        first = len(self.sites)
        self._attribute(replace(use, name=term[2], term=index, receiver=term[1][0]))
        # A server would only name the variable.
        calls = [replace(site, name=use.name, ask=False) for site in self.sites[first:] if site.kind == "call"]
        self.sites[first:] = [site for site in calls if site.verdict.outcome != "unresolved"]
        return len(self.sites) > first

    def _add_named(self, use: Use, verdict: Verdict, variable: str | None) -> None:
        if use.kind not in _KINDS:
            is_definition = verdict.outcome != "external" and verdict.targets and "::" in verdict.targets[0]
            if is_definition and verdict.evidence != "local-alias":
                self._add(use, verdict)
            return
        if use.kind == "type_ref" and verdict.evidence == "local-value":
            return
        self._add(use, verdict)
        if use.kind == "call" and verdict.outcome == "unresolved":
            if variable:
                self._add(use, resolved("variable", variable), "reference").ask = False
            self._flowing_callables(use)

    def _of_bindings(self, bindings: tuple[Binding, ...], runs: bool) -> tuple[Verdict, str | None]:
        """The verdict for a name, and the variable that it is. A variable is no target for a name that `runs`."""
        verdicts = [self._of_binding(binding, runs) for binding in bindings]
        distinct = list({(verdict.outcome, verdict.targets): verdict for verdict, _ in verdicts}.values())
        if len(distinct) == 1:
            return verdicts[0]
        if not distinct:
            return unresolved("undefined-name"), None
        if all(verdict.outcome == "external" for verdict in distinct):
            return distinct[0], None
        # Of the definitions in branches, the first is the usual one: the import that is tried, not its fallback.
        weights = {x.targets[0]: 1.0 if n else 2.0 for n, x in enumerate(distinct) if x.outcome == "resolved"}
        if not weights:
            return unresolved("variable-value"), next((variable for _, variable in verdicts if variable), None)
        return ranked("conditional-definition", weights, len(distinct) + 1 - sum(weights.values())), None

    def _of_binding(self, binding: Binding, runs: bool) -> tuple[Verdict, str | None]:
        evidence = binding.route or "scope"
        if binding.flow is not None:
            value: Value = binding.flow.values[0] if binding.flow.values else v.NONE
            if value[0] == v.EXTERNAL:
                return external("outside-import" if evidence == "import" else evidence, value[1]), None
            found = value[0] == v.MODULE and value[1].path
            return resolved(evidence, found) if found else unresolved(
                "namespace" if value[0] == v.MODULE else "missing-module"
            ), None
        path = binding.path or self.path
        interface = self.project.interface(path)
        term = (interface.terms if binding.path else self.body.terms)[binding.term]
        if term[0] == t.DEFINED or (
            term[0] == t.VARIABLE and (term[2] in interface.functions or term[2] in interface.classes)
        ):
            return resolved(evidence, f"{path}::{term[2]}"), None
        if term[0] == t.SELF:
            return resolved("own-class", f"{path}::{term[2]}") if term[3] else unresolved("local-value"), None
        flow = self.inference.summary(path, binding.term, 0) if binding.path else self.near.flow(binding.term)
        variable = f"{path}::{term[2]}" if term[0] == t.VARIABLE else None
        if len(flow.values) == 1 and not flow.open and (flow.step == Step.RULE or flow.values[0][0] == v.BOUND):
            value = flow.values[0]
            alias = "alias" if variable else "local-alias"
            if value[0] in (v.FUNCTION, v.BOUND, v.CLASS) and flow.step <= Step.ASSIGNED:
                return resolved(alias, value[1]), None
            if value[0] == v.EXTERNAL and (runs or not variable):
                return external(alias, value[1]), None
        if variable and not runs:
            return resolved(evidence, variable), variable
        return unresolved("variable-value" if variable else "local-value"), variable

    def _attribute(self, use: Use) -> None:
        roles = self._roles(use.name)
        if use.kind not in _KINDS and roles <= _FIELDS:
            return
        # The same use of the same receiver gives the same sites, at another place.
        key = use.term, use.kind, use.arguments, use.receiver_name
        if key in self.attributes:
            source = self._source(use)
            self.sites += [replace(s, line=use.line, column=use.column, source=source) for s in self.attributes[key]]
        else:
            first = len(self.sites)
            self._new_attribute(use, roles)
            self.attributes[key] = self.sites[first:]
            for site in self.sites[first:]:
                site.untyped = site.verdict.evidence not in _BY_RULE and self.untyped.holds(use.receiver)

    def _roles(self, name: str) -> frozenset[str]:
        if name not in self.roles:
            self.roles[name] = self.members.roles(name)
        return self.roles[name]

    def _new_attribute(self, use: Use, roles: frozenset[str]) -> None:
        members, name, is_read = self.members, use.name, use.kind not in _KINDS
        receiver = self.near.flow(use.receiver)
        if len(receiver.values) == 1 and not receiver.open:
            value = receiver.values[0]
            if value[0] == v.MODULE:
                route = "import" if value[1].sure else "loose-import"
                found = tuple(replace(b, route=b.route or route) for b in self.inference.in_module(value[1], name))
                # A module that lacks the name may have put an object in its own place.
                if found or use.kind != "call" or "method" not in roles:
                    self._add_named(use, *self._of_bindings(found, use.kind == "call" or is_read))
                    return
            if value[0] == v.EXTERNAL and receiver.step == Step.RULE:
                # Further down a chain, as in `request.user.save()`, an outside object may hold one of the project's.
                is_deep = self.body.terms[use.receiver][0] == t.ATTRIBUTE and "method" in roles
                is_doubtful = is_deep and (not value[1] or v.is_third_party(value[1]))
                target = f"{value[1]}.{name}" if value[1] else None
                outside = external("outside-chain" if is_doubtful else "outside-import", target)
                self._add_named(use, replace(outside, capped=is_doubtful), None)
                return
        # What is only read on the way to something else is guessed at only if it may be a property or a class.
        wanted = roles & ({"property", "nested"} if use.kind == "base" else _NOT_FIELDS)
        verdict = members.on_known(receiver, name)
        if is_read and not wanted and verdict is None:
            return
        if verdict is None and (wanted or "field" in roles):
            receiver = self.far.flow(use.receiver)
            verdict = members.on_known(receiver, name)
        is_lacking = verdict is None or (verdict.evidence == "outside-base" and name not in v.OBJECT_MEMBERS)
        if (
            is_lacking
            and wanted
            and len(receiver.values) == 1
            and receiver.values[0][0] in (v.INSTANCE, v.SUPER, v.CLASS)
        ):
            verdict = members.through_subclasses(receiver.values[0], name) or verdict
        if verdict is None:
            verdict = members.guessed(use, self.here, self._origin(use.receiver)) if wanted else _without_members(roles)
        elif is_read and not (verdict.targets and verdict.outcome != "external"):
            return
        self._add_member(use, verdict, receiver)

    def _origin(self, index: int) -> Flow:
        """What a chain with a call in it starts from: `Book` for `Book.objects.get(1)`, also through a variable."""
        has_call = False
        for _ in range(_LONGEST_CHAIN):
            term = self.body.terms[index]
            if term[0] not in _LINKS and not (term[0] == t.UNION and len(term[1]) == 1):
                break
            has_call, index = has_call or term[0] == t.CALL, term[1][0]
        return self.near.flow(index) if has_call else UNKNOWN

    def _add_member(self, use: Use, verdict: Verdict, receiver: Flow) -> None:
        in_project = verdict.outcome in ("resolved", "ambiguous")
        if in_project and verdict.outcome == "resolved" and self._role(verdict.targets[0]) == "property":
            self._add(use, replace(verdict, evidence="implicit-call"), "dispatch")
            if use.kind == "call":
                self._add(use, verdict, "reference").ask = False
                verdict = unresolved("field-value")
        site = self._add(use, verdict)
        if use.kind != "call":
            return
        if verdict.evidence == "field-value":
            self._flowing_callables(use)
        values = [value for value in receiver.values if value != v.NONE]
        if use.name == "__new__" and use.arguments:
            site.arguments = replace(use.arguments, count=max(0, use.arguments.count - 1))
        is_fixed = [x[0] == v.SUPER or (x[0] in (v.INSTANCE, v.CLASS) and not x[2]) for x in values]
        site.virtual = receiver.open or receiver.step > Step.ASSIGNED or not all(is_fixed) or not values
        if len(values) == 1 and values[0][0] in (v.INSTANCE, v.CLASS) and not receiver.open:
            site.receiver = values[0][1] if receiver.step < Step.ARGUMENT else None
            given = use.arguments
            is_function = verdict.outcome == "resolved" and self._role(verdict.targets[0])
            if given and is_function and passes_receiver(self.inference, (v.BOUND, verdict.targets[0], values[0])):
                site.arguments = replace(given, count=max(0, given.count - 1))

    def _role(self, target: str) -> str:
        function = self.members.function(target)
        return function.role if function else ""

    def _flowing_callables(self, use: Use) -> None:
        """What may run where a parameter, a variable or a field is called."""
        values, term, targets = self.far.flow(use.term).values, self.body.terms[use.term], []
        if term[0] == t.UNION and len(term[1]) == 1:
            term = self.body.terms[term[1][0]]
        if not values and term[0] == t.PARAMETER and term[2]:
            # More callbacks may be passed than one flow holds, and each of them can run.
            flows = self.inference.each_passed(f"{self.path}::{term[2]}", term[3], _HOPS)
            values = tuple(value for flow in flows for value in flow.values)
        for value in values:
            if value[0] in (v.FUNCTION, v.BOUND, v.CLASS):
                targets.append(value[1])
            elif value[0] == v.INSTANCE:
                targets += self._methods(Flow((value,)), "__call__")
        if targets:
            self._add(use, resolved("callable-flow", *dict.fromkeys(targets)), "dispatch")

    def _methods(self, receiver: Flow, name: str) -> list[str]:
        owners = (self.inference.member(value[1], name) for value in receiver.values if value[0] == v.INSTANCE)
        known = [member.owner for member in owners if member and not member.owner.startswith(OUTSIDE)]
        return list(dict.fromkeys(target for owner in known for target in self.members.definitions(owner, name)))

    def _implicit(self, use: Use) -> None:
        """An operator's method, or a property's setter, on a receiver that is known."""
        roles = self._roles(use.name)
        receiver = (
            self.near.flow(use.receiver) if ("property" if use.kind == "store" else "method") in roles else UNKNOWN
        )
        targets = self._methods(receiver, use.name)
        if use.kind == "store":
            targets = [f"{getter}#2" for getter in targets if self._role(f"{getter}#2") == "property"]
        if targets:
            self._add(use, resolved("implicit-call", *targets), "dispatch")

    def _override(self, use: Use) -> None:
        class_id = f"{self.path}::{self.body.terms[use.term][2]}"
        if use.name.startswith("__") and not use.name.endswith("__"):
            return  # A private name is mangled for each class.
        above = self.inference.member(class_id, use.name, class_id)
        if above and not above.owner.startswith(OUTSIDE):
            if targets := self.members.definitions(above.owner, use.name):
                self._add(
                    use, resolved("past-outside-base" if above.doubtful else "class-hierarchy", targets[0]), "overrides"
                )
        elif above and not above.doubtful and above.owner != f"{OUTSIDE}builtins.object":
            self._add(use, external("outside-base", f"{above.owner[1:]}.{use.name}"), "overrides")


def _without_members(roles: frozenset[str]) -> Verdict:
    """For an unknown receiver, where no class of the project has a method of the name."""
    if roles:
        return unresolved("field-value" if "field" in roles else "unknown-receiver")
    return external("foreign-name")
