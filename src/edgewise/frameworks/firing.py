"""A rule that has matched: the object that it makes, what it gives back, and what it adds to the findings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

from edgewise.binding.wiring import Link
from edgewise.frameworks import findings as f
from edgewise.frameworks.classes import Classes
from edgewise.frameworks.formulas import Names, compiled, holds, repeated
from edgewise.frameworks.models import LinkAction, MountAction, Repeated, RequestAction, RouteAction
from edgewise.frameworks.patterns import UNFOLLOWED, other_host, path_of_url, pattern_of, pattern_of_regex
from edgewise.frameworks.rulebook import Match, last_name
from edgewise.frameworks.trial import Runner
from edgewise.frameworks.values import (
    FROM_PARAMETER,
    HOLE,
    NAMED_URL,
    UNKNOWN,
    Closure,
    File,
    Invocation,
    Object,
    Outside,
    Type,
    Unknown,
    Value,
    as_text,
    force,
    is_known,
    items,
    unwrapped,
)
from edgewise.frameworks.vocabulary import FUNCTIONS, Vocabulary

ActionT = TypeVar("ActionT", bound=Repeated)

ANY_METHOD = "*"
MADE_BY_A_LIBRARY = "(library)"
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT")
_METHOD_FIRST = re.compile(rf"({'|'.join(_METHODS)})\s+")
_ONLY_A_BASE = re.compile(
    rf"(?:\w+://[^/]*)?(?:[/{HOLE}]|api|rest|admin|internal|public|v\d+)*{FROM_PARAMETER}(?!.*/\w)"
)
_LINES_OF_A_CALL = 30


@cache
def _parameters(takes: str) -> list[str]:
    return takes.replace(",", " ").split()


class Firing:
    def __init__(self, runner: Runner, classes: Classes, match: Match, call: Invocation) -> None:
        self._runner = runner
        self._trial = runner.trial
        self._classes = classes
        self._model, self._rule = match
        self._call = call
        self._vocabulary = Vocabulary(runner, classes, match.model, call)
        self.names: dict[str, Value] = {**call.keywords, "owner": call.scope.owner}
        for number, name in enumerate(_parameters(match.rule.takes)):
            if name.startswith("*"):
                self.names[name[1:]] = call.arguments[number:]
            elif number < len(call.arguments):
                self.names[name] = call.arguments[number]

    def function(self, name: str, arguments: Sequence[Value]) -> Value:
        return FUNCTIONS[name](self._vocabulary, *arguments)

    def attribute(self, holder: Value, name: str) -> Value:
        return None if isinstance(holder, Outside) else self._classes.member(unwrapped(holder), name)

    def spend(self) -> None:
        self._trial.spend()

    def applies(self) -> bool:
        return not self._rule.when or holds(self._value(self._rule.when))

    def run(self, made: Object | None = None) -> Value:
        """`made` is the instance of a project's subclass, which the rule's object then is."""
        rule, names = self._rule, self.names
        if rule.makes:
            names["made"] = made = self._make(made)
        subject = made or names.get("receiver")
        if rule.app or rule.prefix or rule.namespace:
            self._describe(subject)
        if rule.has_effects:
            self._take_actions()
        if rule.runs and isinstance(subject, Object):
            self._run_block(subject)
        if rule.gives:
            result = self._value(rule.gives)
            return UNKNOWN if result is None else result
        return names.get("decorated") or made or (subject if rule.on else UNKNOWN)

    def _take_actions(self) -> None:
        for action, turn in self._turns(self._rule.route):
            self.declare(action, turn)
        for mount, turn in self._turns(self._rule.mount):
            self._mount(mount, turn)
        for share, turn in self._turns(self._rule.share):
            value = self._pattern(self._value(share.value, turn), False)
            self._trial.findings.shared.append((self._text(share.name, turn), value))
        self._add_edges()

    def _value(self, formula: str, names: Names | None = None) -> Value:
        return compiled(formula)(self, names or self.names) if formula else None

    def _text(self, formula: str, names: Names | None = None) -> str:
        return as_text(self._value(formula, names))

    def _turns(self, actions: Sequence[ActionT]) -> Iterator[tuple[ActionT, Names]]:
        for action in actions:
            for names in repeated(action.each)(self, self.names) if action.each else [self.names]:
                if not action.when or holds(self._value(action.when, names)):
                    yield action, names

    def _make(self, made: Object | None) -> Object:
        made = made or Object(self._call.identity)
        made.kind = self._model.kind(self._rule.makes)
        if self._rule.members:
            made.types += tuple(each for each in items(self._value(self._rule.members)) if isinstance(each, Type))
        if self._rule.members or "owner" in self._rule.keeps:
            made.giver, self._trial.has_given = self._model.name, True
        for name, formula in self._rule.keeps.items():
            if not is_known(self._classes.inherited(made, name)):
                made.fields[name] = self._value(formula)
        if isinstance(decorated := unwrapped(self.names.get("decorated")), Closure | Type):
            made.fields["function"] = decorated
            self._classes.marks(decorated).append(made)
        return made

    def _identity(self, value: Value) -> str:
        """Of a router or a channel. It holds places, so a line that moves in its files matters."""
        value = self._classes.default(unwrapped(value))
        if isinstance(value, (Closure, Type)):
            return self._classes.id_of(value) or ""
        if not isinstance(value, Object):
            return value.name if isinstance(value, Outside) else value if isinstance(value, str) else ""
        for place in value.identity.split("<"):
            if (path := place.rpartition("#")[2].partition(":")[0]) in self._trial.sources.families:
                self._trial.consult(path, whole=True)
        return value.identity

    def _router(self, value: Value) -> str:
        """A function that declares routes on a router from elsewhere is worth running for each of its callers."""
        identity, origin = self._identity(value), self._call.scope.origin
        self._trial.consult(self._call.scope.module.path, whole=True)
        if origin and not identity.endswith(origin) and isinstance(value, Object):
            self._seek_callers()
        return identity

    def _seek_callers(self) -> None:
        path, line, _ = self._call.scope.origin.rsplit(":", 2)
        if path == self._trial.root.path:
            self._trial.findings.sought.append(self._trial.root.around(int(line)).id)

    def _pattern(self, path: Value, is_regex: bool) -> str:
        text = as_text(path)
        if FROM_PARAMETER in text and self._call.scope.origin:
            self._seek_callers()
        return pattern_of_regex(text) if is_regex else pattern_of(text, self._model.placeholders)

    def _describe(self, router: Value) -> None:
        rule = self._rule
        prefixes = tuple(self._pattern(each, False) for each in items(self._value(rule.prefix)))
        fact = f.Router(self._router(router), self._call.scope.origin, rule.app, prefixes, self._text(rule.namespace))
        self._trial.findings.routers.append(fact)

    def declare(self, action: RouteAction, names: Names) -> None:
        router, scope = self._router(self._value(action.router, names)), self._call.scope
        name, handler = self._text(action.name, names), self._value(action.handler, names)
        given = [as_text(self._vocabulary.name_of(each) or each) for each in items(self._value(action.methods, names))]
        for path in items(self._value(action.path, names)) or [""]:
            methods = [each.upper().removeprefix("METHOD") for each in given]
            if isinstance(path, str) and (first := _METHOD_FIRST.match(path)):
                methods, path = [first[1]], path[first.end() :]
            methods = [each if each in _METHODS else ANY_METHOD for each in methods]
            pattern = self._pattern(path, action.regex)
            for method, runs in self._handlers(handler, methods):
                place = self._place_of(self._value(action.at, names))
                endpoint = f.Endpoint(router, scope.origin, method, pattern, runs, name, *place, self._model.name)
                self._trial.findings.endpoints.append(endpoint)

    def _place_of(self, mark: Value) -> tuple[str, int]:
        """A route that a class's rule takes from a method's decorator is declared at that decorator."""
        if isinstance(mark, Object):
            path, line, _ = mark.identity.partition("<")[0].rsplit(":", 2)
            self._trial.consult(path, whole=True)
            return path, int(line)
        return self._call.scope.module.path, self._call.place[0]

    def _handlers(self, handler: Value, methods: list[str]) -> list[tuple[str, str | f.Anonymous | None]]:
        """A class without a method that is named has a handler for each method of its own name."""
        handler = self._classes.default(unwrapped(handler))
        if isinstance(handler, dict):
            return [(method.upper(), self._handler(each)) for method, each in handler.items() if is_known(force(each))]
        if isinstance(handler, (Type, Outside)) and not methods:
            allowed = items(self.attribute(handler, self._model.allowed_methods))
            named = [each for each in _METHODS if each.lower() in allowed or not self._vocabulary.is_path(allowed)]
            members = {method: self._vocabulary.member(handler, method.lower()) for method in named}
            lineage = self._classes.lineage(handler) if isinstance(handler, Type) else [handler]
            bases = [last_name(each.name) for each in lineage if isinstance(each, Outside)]
            is_whole = any(base in self._model.supplies for base in bases) or not bases
            if found := [(method, self._handler(each)) for method, each in members.items() if each]:
                return found if is_whole else [*found, (ANY_METHOD, self._handler(handler))]
        return [(method, self._handler(handler)) for method in methods or [ANY_METHOD]]

    def _handler(self, value: Value) -> str | f.Anonymous | None:
        value = unwrapped(value)
        value = value.types[0] if isinstance(value, Object) and value.types else value
        if isinstance(value, Outside):
            return None if value.name.startswith(".") else value.name
        if not isinstance(value, (Closure, Type)):
            return MADE_BY_A_LIBRARY if value is Unknown.LIBRARY else None
        module, node = value.scope.module, value.node
        if identifier := self._classes.id_of(value):
            return identifier
        self._trial.consult(module.path, whole=True)
        return f.Anonymous(module.path, node.start, node.end, module.around(node.start[0]).id)

    def _mount(self, action: MountAction, names: Names) -> None:
        parent, scope = self._router(self._value(action.parent, names)), self._call.scope
        paths = items(self._value(action.prefix, names))
        prefixes: list[str | None] = [self._pattern(each, action.regex) for each in paths]
        namespace = self._text(action.namespace, names)
        for child in items(self._value(action.child, names)):
            child = self._classes.default(unwrapped(child))
            is_router = isinstance(child, Object) and bool(child.kind)
            if child is Unknown.PARAMETER and scope.origin:
                self._seek_callers()
            if is_router or (action.required and child in (UNKNOWN, Unknown.PARAMETER)):
                identity = self._identity(child) if is_router else ""
                if child is UNKNOWN and self._is_in_root and not self._trial.root.is_test:
                    spot = self._spot()
                    self._trial.findings.links.append(
                        Link("dispatch", *spot.place, UNFOLLOWED, "unresolved", 0.0, spot.model)
                    )
                self._trial.findings.mounts += [
                    f.Mount(parent, identity, scope.origin, prefix, namespace, action.replaces, self._model.name)
                    for prefix in prefixes or [None]
                ]

    def _run_block(self, router: Object) -> None:
        self._trial.routers.append(router)
        try:
            for block in items(self._value(self._rule.runs)):
                runs = self._classes.default(unwrapped(block))
                if isinstance(runs, File):
                    self._runner.run_module(runs.path, self._call)
                elif isinstance(runs, Closure):
                    force(self._runner.invoke(runs, self._call.passing(router, self.names.get("options"))))
                elif runs is UNKNOWN:
                    self._mount(MountAction(child="runs", parent="router"), {"runs": runs, "router": router})
        finally:
            self._trial.routers.pop()

    def _add_edges(self) -> None:
        """Each file's own trial finds the edges from its sites, and the symbols that listen or are entries."""
        rule, trial, call = self._rule, self._trial, self._call
        for request, names in self._turns(rule.request if call.scope.caller or self._is_in_root else ()):
            self._request(request, names)
        if not self._is_in_root:
            return
        for link, names in self._turns(rule.link):
            self._link(link, names)
        for message, names in self._turns(rule.send):
            channels, topics = self._identities(message.channel, names), self._identities(message.topic, names)
            trial.findings.messages.append(f.Message(self._spot(), channels, topics))
        for message, names in self._turns(rule.listen):
            topics, handlers = self._identities(message.topic, names), self._identities(message.handler, names)
            channels = self._identities(message.channel, names)
            trial.findings.listeners += [f.Listener(each, topics, handler) for each in channels for handler in handlers]
            trial.findings.sought += [topic for topic in topics if "::" in topic]
        trial.findings.entries += self._identities(rule.entry, self.names)

    @property
    def _is_in_root(self) -> bool:
        return self._call.scope.module is self._trial.root

    def _spot(self) -> f.Spot:
        return self._trial.spot(self._call.place, self._call.name, self._model.name)

    def _identities(self, formula: str, names: Names) -> tuple[str, ...]:
        return tuple(filter(None, map(self._identity, items(self._value(formula, names))))) if formula else ()

    def _request(self, action: RequestAction, names: Names) -> None:
        scope, url, name = self._call.scope, self._text(action.url, names), self._text(action.name, names)
        method = self._value(action.method, names)
        verb = as_text(self._vocabulary.name_of(method) or method).upper().removeprefix("METHOD")
        # With its resource spelled out, as in `/api/users/{id}`, a URL stands for itself.
        takes_path = _ONLY_A_BASE.match(url + name)
        if scope.origin and (takes_path or FROM_PARAMETER in verb):
            self._seek_callers()
        if url.startswith(NAMED_URL):
            url, name = "", url[1:].partition(NAMED_URL)[0]
        if path_of_url(other_host(url)[1]) or (name and not {HOLE, FROM_PARAMETER} & set(name)):
            through = (scope.module.path, *self._call.place) if scope.caller else None
            if through:
                self._trial.consult(scope.module.path, whole=True)
            spot = f.Spot(*scope.caller.place, self._model.name) if scope.caller else self._spot()
            request = f.Request(spot, verb if verb in _METHODS else ANY_METHOD, url, name, through)
            self._trial.findings.requests.append(request)

    def _link(self, action: LinkAction, names: Names) -> None:
        spot = self._spot_of(self._text(action.at, names)) if action.at else self._spot()
        for target in items(self._value(action.target, names)) if spot else ():
            if spot and isinstance(found := unwrapped(target), (Closure, Type)) and (id_ := self._classes.id_of(found)):
                self._trial.link(action.kind, spot, id_, self._model, replaces=action.kind == "call")

    def _spot_of(self, text: str) -> f.Spot | None:
        """Where the last name in a string stands, among the call's arguments."""
        name, (first, column) = re.split(r"\W", text)[-1], self._call.place
        lines = self._trial.root.source.lines[first - 1 : first + _LINES_OF_A_CALL]
        for number, line in enumerate(lines if name else (), first):
            start = line.find(text, column + len(self._call.name) - 1 if number == first else 0)
            if start >= 0:
                return self._trial.spot((number, start + len(text) - len(name) + 1), name, self._model.name)
        return None
