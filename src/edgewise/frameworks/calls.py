"""What a call does: a rule fires, a function of the project is run, or nothing is learned."""

from collections.abc import Callable, Sequence

from edgewise.frameworks import containers
from edgewise.frameworks.classes import Classes
from edgewise.frameworks.firing import Firing
from edgewise.frameworks.models import Model
from edgewise.frameworks.rulebook import ANY_NAME, Match, last_name
from edgewise.frameworks.trial import Runner
from edgewise.frameworks.triggers import is_open
from edgewise.frameworks.values import (
    UNKNOWN,
    Closure,
    Decorator,
    Invocation,
    Lazy,
    Method,
    Object,
    Outside,
    Type,
    Unknown,
    Value,
    Wrapped,
    force,
    has_router,
    is_known,
    unwrapped,
)

Inline = Callable[[Closure, Value, Invocation], Value]
CALLED = "()"
"""The name under which a rule matches a call of an object itself."""
_MOST_OPEN_RESULTS = 200


class Calls:
    def __init__(self, runner: Runner, classes: Classes, inline: Inline) -> None:
        self._runner = runner
        self._trial = runner.trial
        self._rules = runner.trial.rules
        self._classes = classes
        self._inline = inline
        self._open_results = 0

    def fire(
        self, matches: Sequence[Match], call: Invocation, receiver: Value, made: Object | None = None, called: str = ""
    ) -> Value:
        """Fire the first rule whose condition holds. None if there is none. `called` is the name behind an alias."""
        for match in matches:
            firing = Firing(self._runner, self._classes, match, call)
            firing.names |= {"receiver": receiver, "called": called or call.name}
            if match.rule.base:
                firing.names["decorated"] = call.arguments[0]
            if match.rule.decorates:
                return self._decorator(firing, call)
            if firing.applies():
                return firing.run(made)
        return None

    def _decorator(self, firing: Firing, call: Invocation) -> Value:
        def apply(decorated: Value) -> Value:
            firing.names["decorated"] = decorated
            return firing.run() if firing.applies() else decorated

        is_direct = len(call.arguments) == 1 and isinstance(call.arguments[0], Closure)
        return apply(call.arguments[0]) if is_direct else Decorator(apply)

    def of_name(self, callee: Value, call: Invocation) -> Value:
        """A call without a receiver. Inside a router's block it may be that router's."""
        for router in self._trial.routers[-1:] if not isinstance(callee, Closure) else ():
            if (result := self.fire(self._rules.for_kind("call", router.kind, call.name), call, router)) is not None:
                return result
        result = self.fire(self._rules.anywhere("call", call.name), call, call.scope.receiver)
        return self.invoke(callee, call) if result is None else result

    def of_member(self, holder: Value, holder_name: str, call: Invocation) -> Value:
        name = call.name
        has_rules, result = name in self._rules.names, None
        if has_rules and (result := self.fire(self._rules.anywhere("call", name), call, holder)) is not None:
            return result
        holder = self._classes.default(force(holder)) if name in self._rules.starters else force(holder)
        holder = unwrapped(holder) if isinstance(holder, Wrapped) else holder
        if isinstance(holder, (str, list)) or (isinstance(holder, dict) and name not in holder):
            return containers.of_method(holder, name, call.arguments, call.keywords, self._on_item(call))
        self.explain(holder, call)
        callee = force(self._classes.member(holder, name))
        is_own = isinstance(callee, Method)
        for kind, receiver in self._classes.kinds(holder):
            matches = [m for m in self._rules.for_kind("call", kind, name) if m.rule.has_effects or not is_own]
            if (result := self.fire(matches, call, receiver)) is not None:
                if not is_own and isinstance(holder, (Closure, Method)):
                    self._put_guess_aside(call, matches[0].model)
                return result
        if not is_known(callee) or isinstance(callee, Outside):
            found = force(self._bound(holder, call))
            callee = Method(found, holder) if isinstance(found, Closure) else found if is_known(found) else callee
        if has_rules and (not is_known(callee) or (isinstance(callee, Outside) and not self._has_rule(callee))):
            result = self._on_stand_in(holder_name, call)
        if result is None and (is_given(holder) or not isinstance(callee, (Method, Closure))):
            for kind, receiver in self._classes.kinds(holder):
                result = result or self.fire(self._rules.for_kind("call", kind, ANY_NAME), call, receiver)
        return self.invoke(callee, call) if result is None else result

    def _put_guess_aside(self, call: Invocation, model: Model) -> None:
        """A method of what a decorator made is the framework's, whatever else has its name."""
        trial = self._trial
        site = trial.root.site(call.place) if call.scope.module is trial.root else None
        if site and site.verdict.outcome == "ambiguous":
            trial.link(site.kind, trial.spot(call.place, call.name, model.name), None, model, replaces=True)

    def _bound(self, holder: Value, call: Invocation) -> Value:
        """What layer 1 binds a call to. On a router, which it cannot know, its only candidate will do."""
        site = call.scope.module.site(call.place)
        if site is None or not site.verdict.in_project:
            return UNKNOWN
        is_sure = site.verdict.outcome == "resolved" or (len(site.verdict.targets) == 1 and has_router(holder))
        return self._classes.symbol(site.verdict.targets[0]) if is_sure else UNKNOWN

    def _has_rule(self, callee: Outside) -> bool:
        return bool(self._rules.for_library("call", callee.name))

    def _on_item(self, call: Invocation) -> Callable[[Value, Value], Value]:
        turns = iter(range(1_000_000))

        def run(function: Value, item: Value) -> Value:
            turn = call.passing(item)
            turn.context = f"{next(turns)}#{call.context}"
            return force(self.invoke(function, turn))

        return run

    def _on_stand_in(self, receiver_name: str, call: Invocation) -> Value:
        """An unknown receiver that is named like a framework's object is the router of the block, or one of its own."""
        module = call.scope.module
        matches = list(self._rules.stand_ins(receiver_name, call.name))
        if len(matches) > 1:
            matches.sort(key=lambda match: not any(package in module.source.text for package in match.model.packages))
        for match in matches[:1]:
            kind = match.model.kind(match.rule.makes)
            current = [router for router in self._trial.routers if router.kind == kind]
            making = Invocation(call.scope, (1, 1), receiver_name, receiver_name)
            receiver = current[-1] if current else self.fire([match], making, None)
            return self.fire(self._rules.for_kind("call", kind, call.name), call, receiver)
        return None

    def explain(self, holder: Value, use: Invocation) -> None:
        """Put the member of an object that a framework gave in place of layer 1's guess."""
        trial = self._trial
        if not isinstance(holder, Object) or not holder.giver or use.scope.module is not trial.root:
            return
        site = trial.root.site(use.place)
        if site is None or not is_open(site):
            return
        classes = [each for each in self._classes.own_classes(holder) if use.name in each.scope.module.member_names]
        members = ((each.scope.module, f"{self._classes.id_of(each)}.{use.name}") for each in classes)
        target = next((module.by_id[member] for module, member in members if member in module.by_id), None)
        if target and site.kind == "call" and target.kind not in ("function", "method", "class"):
            return
        if target or (holder.kind and site.verdict.outcome == "ambiguous"):
            spot = trial.spot(use.place, use.name, holder.giver)
            trial.link(site.kind, spot, target.id if target else None, trial.model(holder.giver), replaces=True)

    def invoke(self, callee: Value, call: Invocation) -> Value:
        callee = self._classes.default(force(callee))
        if isinstance(callee, Decorator):
            return callee.apply(call.arguments[0]) if call.arguments else UNKNOWN
        if isinstance(callee, Wrapped):
            return self.invoke(callee.inner, call)
        if isinstance(callee, (Closure, Method)):
            return self._function(callee, call)
        if isinstance(callee, Type):
            return Lazy(lambda: self._construct(callee, call))
        result = None
        if isinstance(callee, Outside):
            matches = self._rules.for_library("call", callee.name)
            result = self.fire(matches, call, None, called=last_name(callee.name))
            result = containers.of_function(callee.name, call.arguments) if result is None else result
        elif isinstance(callee, Object):
            result = self.fire(self._rules.for_kind("call", callee.kind, CALLED), call, callee)
        unknown = Unknown.LIBRARY if isinstance(callee, Outside) and not callee.name.startswith(".") else UNKNOWN
        return Lazy(lambda: _wrapped(call) or unknown) if result is None else result

    def _function(self, callee: Closure | Method, call: Invocation) -> Value:
        function, receiver = (callee.function, callee.receiver) if isinstance(callee, Method) else (callee, None)
        if function.node.name in self._rules.names:
            name = self._classes.qualified_name(function)
            matches = self._rules.for_library("call", name, in_project=True)
            if (result := self.fire(matches, call, receiver)) is not None:
                return result

        def result_of() -> Value:
            result = self._result(function, receiver, call)
            is_wrapper = isinstance(result, (Unknown, Closure)) and not self.is_sought(function)
            return (is_wrapper and _wrapped(call)) or result

        is_wanted = self.is_sought(function) or has_router(receiver, *call.arguments, *call.keywords.values())
        return result_of() if is_wanted else Lazy(result_of)

    def _result(self, function: Closure, receiver: Value, call: Invocation) -> Value:
        """A lazy result is worked out after its function has ended, so a recursion through those is only seen here."""
        if self._open_results >= _MOST_OPEN_RESULTS:
            raise RecursionError
        self._open_results += 1
        try:
            return force(self._inline(function, receiver, call))
        finally:
            self._open_results -= 1

    def is_sought(self, function: Closure) -> bool:
        module, line = function.scope.module, function.node.place[0]
        return self._trial.is_sought(module.around(line).id)

    def _construct(self, of: Type, call: Invocation) -> Value:
        made = Object(call.identity, types=(of,))
        constructor = self._classes.inherited(made, of.scope.module.language.constructor or of.node.name)
        if not isinstance(constructor, Method):
            made.fields.update(call.keywords)
        # A subclass's constructor may take other arguments than the class that the rule is for.
        takes_others = is_known(constructor) and of.node.name not in self._rules.names
        self.fire(self._classes.matches("call", of), call.passing() if takes_others else call, None, made)
        if isinstance(constructor, Method):
            self._inline(constructor.function, made, call)
        return made

    def of_super(self, name: str, call: Invocation) -> Value:
        """A library's constructor is called as its class would be."""
        receiver, owner = call.scope.receiver, call.scope.owner
        callee = force(self._classes.inherited(receiver, name, owner))
        if isinstance(callee, Method):
            is_constructor = name == call.scope.module.language.constructor
            return self._inline(callee.function, receiver, call) if is_constructor else self.invoke(callee, call)
        if owner and isinstance(receiver, Object) and name == call.scope.module.language.constructor:
            self.fire(self._classes.matches("call", owner), call, None, receiver)
        return UNKNOWN


def is_given(value: Value) -> bool:
    return isinstance(value, Object) and bool(value.giver)


def _wrapped(call: Invocation) -> Value:
    """Of a function that is not followed, or that gives another, the last function or router that it is given."""
    for argument in map(force, reversed(call.arguments)):
        if isinstance(argument, (Closure, Method, Wrapped)) or has_router(argument):
            return Wrapped(argument)
    return None
