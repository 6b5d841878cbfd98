"""Runs a function of the project: for a caller, or alone, with what its parameters' types and a framework say."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase

from edgewise.frameworks.classes import Classes
from edgewise.frameworks.models import Injection, Model
from edgewise.frameworks.trial import Runner
from edgewise.frameworks.triggers import routing_lines
from edgewise.frameworks.values import (
    UNKNOWN,
    Closure,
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
    items,
    key_of,
    unwrapped,
)
from edgewise.frameworks.vocabulary import given
from edgewise.syntax import program as p

Assign = Callable[[p.Expression, Value, Scope, bool], None]

_DEEPEST = 20
_MOST_RECURSIONS = 3


class Functions:
    def __init__(self, runner: Runner, classes: Classes, assign: Assign) -> None:
        self.ran: set[p.Function] = set()
        self._runner = runner
        self._trial = runner.trial
        self._classes = classes
        self._assign = assign
        self._running: list[p.Function] = []
        self._results: dict[Closure, Value] = {}

    def inline(self, function: Closure, receiver: Value, call: Invocation) -> Value:
        """Run a function with a call's arguments."""
        node, trial = function.node, self._trial
        if self._running.count(node) > _MOST_RECURSIONS or len(self._running) > _DEEPEST:
            return UNKNOWN
        scope = self._scope(function, receiver, call.identity, call.scope.origin)
        if trial.is_sought(self._classes.id_of(function)):
            in_root = call.scope.module is trial.root
            scope.caller = call.scope.caller or (trial.spot(call.place, call.name, "") if in_root else None)
        else:
            scope.thorough = has_router(receiver, *call.arguments, *call.keywords.values()) or self._routes(function)
        if key_of(function) != scope.origin:
            trial.findings.called.append(key_of(function))
        keywords = dict(call.keywords)
        for number, parameter in enumerate(node.parameters):
            value: Value
            if parameter.rest:
                value = keywords if parameter.rest == "**" else call.arguments[number:]
            elif number < len(call.arguments) and not any(each.rest for each in node.parameters[:number]):
                value = self._passed(call.arguments[number], parameter, scope)
            elif parameter.name in keywords:
                value = keywords.pop(parameter.name)
            else:
                value = self._runner.value(parameter.default, scope) if parameter.default else None
            self._assign(parameter.target, value, scope, True)
        self.ran.add(node)
        return self._run(function, scope)

    def _routes(self, function: Closure) -> bool:
        """Whether a function builds routers. If not, and it is run for its result, only that is worked out."""
        module, node = function.scope.module, function.node
        if module.routing_lines is None:
            module.routing_lines = routing_lines(module, self._trial.rules)
        return not node.name or module.routing_lines.any_within(node.start[0], node.end[0])

    def _passed(self, argument: Value, parameter: p.Parameter, scope: Scope) -> Value:
        if not isinstance(argument, Lazy) or not (declared := parameter.type):
            return argument
        return Lazy(lambda: force(argument) if is_known(force(argument)) else self.of_type(declared, scope))

    def run_alone(self, value: Value, receiver: Value = None) -> Value:
        """Run a function whose caller is not known. A class gives an instance."""
        function = unwrapped(value)
        if isinstance(function, Type):
            return self._classes.instance(function)
        if not isinstance(function, Closure) or function.node in self._running or len(self._running) > _DEEPEST:
            return UNKNOWN
        if receiver is None and function in self._results:
            return self._results[function]
        is_particular = isinstance(receiver, Object) and all(receiver is not each.instance for each in receiver.types)
        origin = function.scope.origin or key_of(function)
        context = receiver.identity if is_particular and isinstance(receiver, Object) else origin
        scope = self._scope(function, receiver, context, self._trial.origin if is_particular else origin)
        scope.thorough = (function.scope.module is self._trial.root and receiver is None) or self._routes(function)
        for parameter in function.node.parameters:
            self._assign(parameter.target, self._provided(function, parameter, scope), scope, True)
        self._results[function] = result = self._run(function, scope)
        return result

    def _scope(self, function: Closure, receiver: Value, context: str, origin: str) -> Scope:
        module, node = function.scope.module, function.node
        if module is not self._trial.root:
            self._trial.consult(module.path, whole=True)
        scope = Scope(module, function.scope, context, origin, True, function.owner, function.scope.receiver)
        scope.caller = function.scope.caller
        if node.receiver:
            if not is_known(receiver) and node.receiver_type:
                receiver = self.of_type(node.receiver_type, function.scope)
            elif not is_known(receiver):
                receiver = self._classes.instance(function.owner) if function.owner else UNKNOWN
            scope.receiver = scope.variables[node.receiver] = receiver
        return scope

    def _run(self, function: Closure, scope: Scope) -> Value:
        self._running.append(function.node)
        origin, self._trial.origin = self._trial.origin, scope.origin
        try:
            self._runner.value(function.node.body, scope)
        finally:
            self._trial.origin = origin
            self._running.pop()
        results = scope.results
        if len(results) < 2:
            return results[0] if results else UNKNOWN
        return Lazy(lambda: next(filter(is_known, map(force, reversed(results))), UNKNOWN))

    def _provided(self, function: Closure, parameter: p.Parameter, scope: Scope) -> Value:
        if injected := self._injected(function, parameter):
            return injected
        default = self._runner.value(parameter.default, scope) if isinstance(parameter.default, p.Call) else None
        declared = self.of_type(parameter.type, scope) if parameter.type else Unknown.PARAMETER
        if default is None:
            return declared
        return Lazy(lambda: default if isinstance(force(default), Object) else declared)

    def of_type(self, node: p.Expression, scope: Scope) -> Value:
        """Any value of a declared type. An annotation may carry a provider's result beside the type."""
        declared = self._runner.value(node, scope)
        place = node.place if isinstance(node, (p.Name, p.Member)) else (0, 0)
        use = Invocation(scope, place, "", "")

        def any_value() -> Value:
            first, *carried = items(declared) or [None]
            if provided := [each for each in carried if isinstance(each, Object) and each.giver]:
                return provided[0]
            if isinstance(first, Type):
                return self._classes.instance(first)
            matches = self._trial.rules.for_library("type", first.name) if isinstance(first, Outside) else []
            made = self._runner.fire(matches, use, None)
            if isinstance(made, Object):
                made.is_parameter = True
            return made or Unknown.PARAMETER

        return any_value() if isinstance(declared, Outside) else Lazy(any_value)

    def _injected(self, function: Closure, parameter: p.Parameter) -> Value:
        for model in self._trial.rules.models:
            if not model.injection or not isinstance(parameter.target, p.Name):
                continue
            provider = self._provider(function, parameter.name, model, model.injection)
            target = provider and self._classes.id_of(provider)
            if provider and target:
                if function.scope.module is self._trial.root:
                    spot = self._trial.spot(parameter.target.place, parameter.name, model.name)
                    self._trial.link("dispatch", spot, target, model)
                return self._result(provider, model)
        return None

    def _result(self, provider: Closure, model: Model) -> Value:
        self._trial.has_given = True
        return Lazy(lambda: given(self.run_alone(provider), model))

    def _provider(self, function: Closure, name: str, model: Model, injection: Injection) -> Closure | None:
        """The nearest of its name: in the function's class, its module, or a shared file further up."""
        path, kind = function.scope.module.path, model.kind(injection.provider)
        if not any(fnmatchcase(f"/{path}", pattern) for pattern in injection.paths):
            return None
        is_run = any(fnmatchcase(function.node.name, pattern) for pattern in injection.functions)
        if not is_run and not any(mark.kind == kind for mark in self._classes.marks(function)):
            return None
        shared = self._trial.files(injection.shared_file)
        above = [each for each in shared if f"/{path}".startswith(posixpath.dirname(f"/{each}").rstrip("/") + "/")]
        scopes = [self._classes.body(each) for each in self._classes.own_classes(function.owner)]
        scopes += [self._runner.module_scope(each) for each in (path, *sorted(above, key=len, reverse=True))]
        for scope in scopes:
            renamed = scope.definitions() if _names(scope.module.source.text, name) else ()
            for each in (force(scope.get(name)), *renamed):
                if isinstance(each, Closure) and each.node is not function.node:
                    marks = self._classes.marks(each)
                    if any(mark.kind == kind and as_text(mark.fields.get("name")) == name for mark in marks):
                        return each
        return None


def _names(text: str, name: str) -> bool:
    """Whether a provider may be given this name in place of its function's."""
    return f'name="{name}"' in text or f"name='{name}'" in text
