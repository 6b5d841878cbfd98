"""Runs a lowered program as far as the models need it.

Both branches of a condition that is not known are taken, and a loop over something unknown runs once. A function
is followed only when its result is needed, or when it is handed a router. None of the project's code really runs.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from edgewise.frameworks import containers
from edgewise.frameworks.calls import Calls, is_given
from edgewise.frameworks.classes import Classes
from edgewise.frameworks.containers import later
from edgewise.frameworks.functions import Functions
from edgewise.frameworks.naming import settings_named
from edgewise.frameworks.rulebook import Match, last_name, normalised
from edgewise.frameworks.sources import Lines
from edgewise.frameworks.trial import ExhaustedError, Trial
from edgewise.frameworks.triggers import is_open
from edgewise.frameworks.values import (
    HOLE,
    UNKNOWN,
    Closure,
    Decorator,
    File,
    Invocation,
    Lazy,
    Object,
    Outside,
    Scope,
    Type,
    Unknown,
    Value,
    as_text,
    force,
    has_router,
    is_known,
)
from edgewise.syntax import program as p

_EACH = "each"
"""The name under which a rule gives what a loop over an object yields."""


class Evaluation:
    """`wanted` are the lines of the trial's own file that are worth running."""

    def __init__(self, trial: Trial, wanted: Lines) -> None:
        self.trial = trial
        self.classes = Classes(self)
        self.functions = Functions(self, self.classes, self._assign)
        self.waiting: list[Closure | Type] = []
        self._calls = Calls(self, self.classes, self.functions.inline)
        self._wanted = wanted
        self._assigned: list[Invocation] = []
        self._modules: dict[str, Scope] = {}
        self._forms: dict[type, Callable[[Any, Scope], Value]] = {
            p.Other: self._other,
            p.Joined: self._joined,
            p.Formatted: self._formatted,
            p.Name: self._name,
            p.Imported: self._imported,
            p.Member: self._member,
            p.Item: self._item,
            p.Spread: lambda node, scope: self.value(node.of, scope),
            p.Call: self._call,
            p.ListOf: lambda node, scope: self._items(node.items, scope),
            p.MapOf: self._map,
            p.Either: self._either,
            p.Same: self._same,
            p.If: self._if,
            p.Loop: self._loop,
            p.Assign: self._assignment,
            p.Return: self._return,
            p.Typed: lambda node, scope: self.functions.of_type(node.type, scope),
            p.Function: self._function,
            p.Class: self._class,
        }

    def value(self, node: p.Expression, scope: Scope) -> Value:
        trial = self.trial
        trial.steps_left -= 1  # As `spend` does. This is the engine's most frequent call.
        if trial.steps_left < 0:
            raise ExhaustedError
        if type(node) is p.Constant:
            return node.value
        return self._forms[type(node)](node, scope)

    def module_scope(self, path: str) -> Scope:
        if path not in self._modules:
            is_root = path == self.trial.root.path
            module = self.trial.root if is_root else self.trial.consult(path)
            self._modules[path] = Scope(module, thorough=is_root)
            if is_root:
                self.value(module.program, self._modules[path])
                # What a setting names may read the settings that follow it.
                for use in self._assigned:
                    self.fire(self.trial.rules.for_variable(use.name), use, None)
            else:
                self._modules[path].begin(module.plan, self.value)
        return self._modules[path]

    def run_module(self, path: str, call: Invocation) -> None:
        """For a file of routes that another one loads into its router."""
        module = self.trial.consult(path, whole=True)
        if path not in call.context and path != call.scope.module.path:
            self.trial.findings.called.append(path)
            self.value(module.program, Scope(module, None, call.identity, call.scope.origin))

    def invoke(self, callee: Value, call: Invocation) -> Value:
        return self._calls.invoke(callee, call)

    def run_alone(self, function: Value, receiver: Value = None) -> Value:
        return self.functions.run_alone(function, receiver)

    def fire(self, matches: Sequence[Match], call: Invocation, receiver: Value, made: Object | None = None) -> Value:
        return self._calls.fire(matches, call, receiver, made)

    def decorate(self, decorated: Value, decorator: p.Expression, scope: Scope) -> None:
        call = decorator if isinstance(decorator, p.Call) else p.Call(decorator)
        place, name = _named(call.callee)
        is_sought = self.trial.is_sought(scope.module.target(place))
        inner = scope.inner()
        inner.thorough = True
        callee = self.value(call.callee, inner) if isinstance(call.callee, p.Name) else None
        known_as = last_name(callee.name) if isinstance(callee, Outside) else name
        if known_as in self.trial.rules.names or is_sought:
            made = force(self.value(decorator if is_sought else call, inner))
            if isinstance(made, Decorator) or is_sought:
                force(self.invoke(made, Invocation(inner, place, name, scope.context, [decorated])))

    def _other(self, node: p.Other, scope: Scope) -> Value:
        for part in node.parts:
            self.value(part, scope)
            if scope.has_returned:
                break
        return UNKNOWN

    def _joined(self, node: p.Joined, scope: Scope) -> Value:
        parts = [self.value(each, scope) for each in node.parts]
        return later(lambda: containers.joined(parts), *parts)

    def _formatted(self, node: p.Formatted, scope: Scope) -> Value:
        template, values = self.value(node.template, scope), self.value(node.values, scope)
        return Lazy(lambda: containers.filled(template, values))

    def _name(self, node: p.Name, scope: Scope) -> Value:
        if node.name in scope.variables:
            return scope.variables[node.name]
        if found := scope.declaring(node.name):
            return found.variables[node.name]
        if target := scope.module.target(node.place):
            return Lazy(partial(self.classes.symbol, target))
        site = scope.module.site(node.place)
        if site and site.verdict.evidence == "star-import" and not site.verdict.in_project and site.verdict.targets:
            return Outside(normalised(site.verdict.targets[0]))
        return Outside(f".{node.name}")

    def _imported(self, node: p.Imported, scope: Scope) -> Value:
        site = scope.module.site(node.place)
        if site and site.verdict.in_project:
            target = site.verdict.targets[0]
            return Lazy(lambda: self._exported(self.classes.symbol(target), node.member))
        spelled = normalised(node.module if node.member in ("", "default") else f"{node.module}.{node.member}")
        # A module of the project may hand on a library's name.
        handed_on = normalised(site.verdict.targets[0]) if site and site.verdict.targets else spelled
        is_same_library = handed_on.partition(".")[0] == spelled.partition(".")[0]
        name = spelled if is_same_library else handed_on
        return UNKNOWN if name.startswith(".") else Outside(name)

    def _exported(self, found: Value, member: str) -> Value:
        if not isinstance(found, File) or not member or member == "default":
            return self.classes.default(found) if member else found
        return self.classes.member(found, member) if self.trial.consult(found.path).has_exports else found

    def _bound(self, place: p.Place, scope: Scope) -> Value:
        target = scope.module.target(place)
        return self.classes.symbol(target) if target else UNKNOWN

    def _member(self, node: p.Member, scope: Scope) -> Value:
        holder = self.value(node.holder, scope)
        name, context = node.name, scope.context
        has_rules = name in self.trial.rules.names
        if name.isupper():
            if _named(node.holder)[1] in self.trial.rules.settings:
                return _first_known([Lazy(lambda: self._own_member(holder, name)), self._setting(name)])
            if isinstance(holder, Outside) and holder.name.endswith(".env"):
                return UNKNOWN
        if isinstance(holder, Outside) and not has_rules and not scope.module.target(node.place):
            return Outside(f"{holder.name}.{name}")
        if self._may_explain(node.place, scope):
            self._calls.explain(force(holder), Invocation(scope, node.place, name, context))
        if isinstance(holder, Object) and name in holder.fields:
            return holder.fields[name]
        if scope.thorough and has_rules:
            return self._read(holder, node, scope, context)
        return Lazy(partial(self._read, holder, node, scope, context))

    def _own_member(self, holder: Value, name: str) -> Value:
        return UNKNOWN if isinstance(force(holder), Outside) else self.classes.member(holder, name)

    def _setting(self, name: str) -> Value:
        """A setting's value, if all the project's files of settings that have it agree."""

        def agreed() -> Value:
            values = {as_text(self.classes.symbol(symbol)) for symbol in settings_named(self.trial, name)}
            return values.pop() if len(values) == 1 else UNKNOWN

        return Lazy(agreed)

    def _may_explain(self, place: p.Place, scope: Scope) -> bool:
        """Whether an object that a framework gave may be the receiver at a site that layer 1 left open."""
        trial = self.trial
        return trial.has_given and scope.thorough and scope.module is trial.root and is_open(trial.root.site(place))

    def _read(self, holder: Value, node: p.Member, scope: Scope, context: str) -> Value:
        holder, name, rules = force(holder), node.name, self.trial.rules
        found = force(self.classes.member(holder, name))
        if is_known(found) and not isinstance(holder, Outside):
            return found
        use = Invocation(scope, node.place, name, context)
        for kind, receiver in self.classes.kinds(holder) if name in rules.names else ():
            if (result := self.fire(rules.for_kind("read", kind, name), use, receiver)) is not None:
                return result
        if is_known(bound := force(self._bound(node.place, scope))):
            return bound
        return self.fire(rules.anywhere("read", name), use, holder) or found

    def _item(self, node: p.Item, scope: Scope) -> Value:
        holder, key = self.value(node.holder, scope), self.value(node.key, scope)

        def found() -> Value:
            of = force(holder)
            if isinstance(of, Outside) and last_name(of.name) == "Annotated":
                return key
            if not isinstance(of, dict) and _named(node.holder)[1] in self.trial.rules.settings:
                return self._setting(as_text(key))
            if isinstance(of, Object):
                return self.classes.member(of, as_text(key))
            return of if isinstance(of, (Outside, Type, Unknown)) else containers.item(of, key)

        return found() if isinstance(holder, list) and isinstance(key, str) else Lazy(found)

    def _items(self, nodes: Sequence[p.Expression], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            value = self.value(node, scope)
            if type(node) is p.Spread:
                spread = force(value) if scope.thorough else value
                values += spread if isinstance(spread, list) else [spread]
            else:
                values.append(value)
        return values

    def _map(self, node: p.MapOf, scope: Scope) -> Value:
        entries = [(self.value(key, scope) if key else None, self.value(value, scope)) for key, value in node.entries]
        of_type = self.value(node.of_type, scope) if node.of_type else None
        place = Invocation(scope, _named(node.of_type)[0] if node.of_type else (0, 0), "", scope.context)

        def built() -> Value:
            fields: dict[str, Value] = {}
            for key, value in entries:
                spread = force(value) if key is None else {as_text(key): value}
                fields |= spread if isinstance(spread, dict) else {}
            if not isinstance(struct := force(of_type), Type):
                return fields
            declared = (each.target for each in struct.node.members if isinstance(each, p.Assign))
            names = {str(number): _named(target)[1] for number, target in enumerate(declared)}
            return Object(place.identity, types=(struct,), fields={names.get(k, k): v for k, v in fields.items()})

        return later(built, of_type, *(value if key is None else key for key, value in entries))

    def _either(self, node: p.Either, scope: Scope) -> Value:
        return _first_known([self.value(each, scope) for each in node.options])

    def _same(self, node: p.Same, scope: Scope) -> Value:
        left, right = self.value(node.left, scope), self.value(node.right, scope)
        if not _is_plain(left) or not _is_plain(right):
            return UNKNOWN
        return (not left if right is None else left == right) != node.negated

    def _if(self, node: p.If, scope: Scope) -> Value:
        """Only what a caller passes decides a condition. A constant of a module may be another where it runs."""
        condition = self.value(node.condition, scope)
        if _is_plain(condition) and scope.outer and not isinstance(node.condition, p.Member):
            return self.value(node.then if condition else node.otherwise, scope)
        was_unsure, scope.is_unsure = scope.is_unsure, True
        results = [self.value(node.then, scope), self.value(node.otherwise, scope)]
        scope.is_unsure = was_unsure
        return _first_known(results)

    def _loop(self, node: p.Loop, scope: Scope) -> Value:
        over, context, was_unsure = force(self.value(node.over, scope)), scope.context, scope.is_unsure
        if isinstance(over, dict) and node.key is None:
            over = list(over)
        turns = containers.pairs(over)
        if not isinstance(over, (list, dict)):
            use = Invocation(scope, (0, 0), _EACH, context)
            each = isinstance(over, Object) and self.fire(
                self.trial.rules.for_kind("call", over.kind, _EACH), use, over
            )
            turns = [(as_text(UNKNOWN), each or (over if isinstance(over, Unknown) else UNKNOWN))]
        results, scope.is_unsure = [], True
        for key, value in turns:
            scope.context = f"{key}#{context}"
            self._assign(node.key or p.OTHER, key, scope, True)
            self._assign(node.target, value, scope, True)
            results += self._items([node.body], scope)
        scope.context, scope.is_unsure = context, was_unsure
        return results

    def _assignment(self, node: p.Assign, scope: Scope) -> Value:
        value = self.value(node.value, scope)
        self._assign(node.target, value, scope, node.declares)
        if scope.thorough and scope.outer is None and type(node.target) is p.Name:
            self._assigned.append(Invocation(scope, node.target.place, node.target.name, scope.context, [value]))
        return value

    def _assign(self, target: p.Expression, value: Value, scope: Scope, declares: bool) -> None:
        if type(target) is p.Name:
            home = (not declares and scope.declaring(target.name)) or scope
            earlier = home.get(target.name) if scope.is_unsure else UNKNOWN
            home.waiting.pop(target.name, None)
            is_alternative = earlier == "" or (earlier is not UNKNOWN and not declares)
            home.variables[target.name] = _first_known([value, earlier]) if is_alternative else value
        elif isinstance(target, p.ListOf):
            for number, each in enumerate(target.items):
                self._assign(each, _part(value, str(number), containers.item), scope, declares)
        elif isinstance(target, p.MapOf):
            for key, each in target.entries:
                self._assign(each, _part(value, _named(key or p.OTHER)[1], self.classes.member), scope, declares)
        elif isinstance(target, (p.Member, p.Item)):
            holder = self.value(target.holder, scope)
            name = target.name if isinstance(target, p.Member) else as_text(self.value(target.key, scope))
            if isinstance(holder, (Object, dict)):
                (holder.fields if isinstance(holder, Object) else holder)[name] = value
            elif isinstance(target, p.Member) and self._may_explain(target.place, scope):
                self._calls.explain(force(holder), Invocation(scope, target.place, name, scope.context))

    def _return(self, node: p.Return, scope: Scope) -> Value:
        scope.results.append(self.value(node.value, scope))
        scope.has_returned = not scope.is_unsure
        return UNKNOWN

    def _function(self, node: p.Function, scope: Scope) -> Value:
        is_member = scope.owner is not None and scope.owner.body is scope
        sees = scope.outer if is_member and scope.outer and not scope.module.language.sees_members else scope
        function = scope.defined[node.place] = Closure(node, sees, scope.owner)
        if node.name and node.declares:
            scope.variables[node.name] = function
        is_wanted = self._waits(function, scope)
        # A method's annotation may name what is declared further down.
        if (is_wanted or scope.module is not self.trial.root) and scope.thorough and not is_member:
            self.classes.marks(function)
        return function

    def _class(self, node: p.Class, scope: Scope) -> Value:
        made = scope.defined[node.place] = scope.variables[node.name] = Type(node, scope)
        self._waits(made, scope)
        return made

    def _waits(self, definition: Closure | Type, scope: Scope) -> bool:
        """Note a function or class of the trial's own file that is to be run once its scope is complete."""
        node = definition.node
        is_wanted = (
            scope.thorough and scope.module is self.trial.root and self._wanted.any_within(node.start[0], node.end[0])
        )
        if is_wanted:
            self.waiting.append(definition)
        return is_wanted

    def run_waiting(self, definition: Closure | Type) -> None:
        if isinstance(definition, Type):
            self.classes.body(definition)
        self.trial.has_given = False
        self.classes.marks(definition)
        is_done = definition.scope.origin and definition.node in self.functions.ran
        if isinstance(definition, Closure) and not is_done:
            self.run_alone(definition)

    def _call(self, node: p.Call, scope: Scope, chained: dict[str, list[Value]] | None = None) -> Value:
        callee = node.callee
        if type(callee) is p.Item and _is_generic(callee):
            callee = callee.holder
        place, name = _named(callee)
        call = Invocation(scope, place, name, scope.context, [], {}, chained or {})
        self._pass(node, call)
        holder = callee.holder if type(callee) is p.Member else None
        if type(holder) is p.Call:
            subject = self._call(holder, scope, call.chained | {name: call.arguments})
        else:
            subject = self.value(holder or callee, scope)
        holder_name = _named(holder)[1] if holder else ""
        is_urgent = scope.thorough and ("super" in (name, holder_name) or self._is_urgent(subject, call))
        if is_urgent or (holder and name in containers.MUTATORS and _may_change(holder, scope)):
            return self._result(callee, holder_name, subject, call)
        return Lazy(partial(self._result, callee, holder_name, subject, call))

    def _result(self, callee: p.Expression, holder_name: str, subject: Value, call: Invocation) -> Value:
        """`subject` is the receiver of a member, and else the callee's value."""
        if holder_name == "super":
            return self._calls.of_super(call.name, call)
        if call.name == "super":
            return self._calls.of_super(call.scope.module.language.constructor, call)
        if type(callee) is p.Member:
            return self._calls.of_member(subject, holder_name, call)
        return self._calls.of_name(subject, call) if type(callee) is p.Name else self.invoke(subject, call)

    def _is_urgent(self, subject: Value, call: Invocation) -> bool:
        """Whether a call may have an effect that a model cares about."""
        module, names = call.scope.module, self.trial.rules.names
        if call.name in names or call.name in ("forEach", "each", "map") or isinstance(subject, Decorator):
            return True
        if isinstance(subject, Outside):
            return last_name(subject.name) in names or has_router(*call.arguments)
        if has_router(subject, *call.arguments) or is_given(subject) or self.trial.is_sought(module.target(call.place)):
            return True
        return (module is self.trial.root and self.trial.rules.takes_any_call) or self._may_explain(
            call.place, call.scope
        )

    def _pass(self, node: p.Call, call: Invocation) -> None:
        call.arguments = self._items(node.arguments, call.scope)
        if call.arguments and type(node.arguments[-1]) is p.Spread:
            last = call.arguments[-1]
            if isinstance(last, dict) or last is Unknown.PARAMETER:
                call.keywords.update(containers.pairs(call.arguments.pop()))
        for name, each in node.keywords:
            call.keywords[name] = self.value(each, call.scope)


def _named(node: p.Expression) -> tuple[p.Place, str]:
    """The last name in an expression, and its place."""
    if type(node) is p.Name or type(node) is p.Member:
        return node.place, node.name
    if type(node) is p.Call:
        return _named(node.callee)
    if type(node) is p.Item:
        return _named(node.holder)
    return (node.place, last_name(normalised(node.module))) if type(node) is p.Imported else ((0, 0), "")


def _is_generic(node: p.Item) -> bool:
    return isinstance(node.key, p.ListOf)


def _may_change(holder: p.Expression, scope: Scope) -> bool:
    return scope.thorough or isinstance(holder, p.Name)


def _is_plain(value: Value) -> bool:
    return value is None or isinstance(value, bool) or (isinstance(value, str) and value.isprintable())


def _first_known(options: list[Value]) -> Value:
    """Where one is empty and the others spell nothing, as with an optional prefix from the environment, it is that."""

    def choose() -> Value:
        for each in map(force, options):
            if is_known(each) and not (isinstance(each, str) and each != "/" and not each.strip(f"{HOLE}/")):
                return each
        return "" if "" in map(force, options) and isinstance(force(options[0]), str) else force(options[0])

    return later(choose, *options)


def _part(whole: Value, key: str, take: Callable[[Value, str], Value]) -> Value:
    return later(lambda: take(force(whole), key), whole)
