"""Calls of functions, methods and values, and struct literals."""

from tree_sitter import Node

from edgewise.binding.doubts import Doubt
from edgewise.binding.sites import Arguments, Site, resolved, unresolved
from edgewise.languages.rust.associated import Associated, Use
from edgewise.languages.rust.callables import Callables
from edgewise.languages.rust.declared import REFERENCES, Type, Value, Variable
from edgewise.languages.rust.fields import Fields
from edgewise.languages.rust.guesses import Guesses
from edgewise.languages.rust.implicit import Implicit
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.members import Offer, method_offers
from edgewise.languages.rust.paths import READ, WRITE, Paths
from edgewise.languages.rust.position import Evaluate, Origin, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.solving import is_number
from edgewise.languages.rust.stores import KEEPERS
from edgewise.languages.rust.terms import PATHS, parts, receiver_evidence, receiver_name, segments, word
from edgewise.languages.rust.written import WrittenTypes

_KEEP_THE_NUMBER_TYPE = ("wrapping_", "saturating_", "min", "max", "abs", "pow")


class Calls:
    def __init__(
        self,
        at: Position,
        sites: Recorder,
        evaluate: Evaluate,
        paths: Paths,
        associated: Associated,
        fields: Fields,
        written: WrittenTypes,
        guesses: Guesses,
        callables: Callables,
    ) -> None:
        self._at, self._sites, self._evaluate, self._items = at, sites, evaluate, at.frame.solver.items
        self._paths, self._associated, self._fields = paths, associated, fields
        self._written, self._guesses, self._callables = written, guesses, callables
        self._implicit = Implicit(at, sites)
        self.closure_mark = 0
        """Where the current call starts in the trail. A closure among its arguments is given something from there."""

    def call(self, node: Node, expected: Value | None) -> Value:
        frame, function = self._at.frame, node.child_by_field_name("function") or node.children[0]
        arguments, mark = parts(node.child_by_field_name("arguments")), frame.trail.mark()
        callee = (function.child_by_field_name("function") if function.type == "generic_function" else None) or function
        is_method = callee.type == "field_expression"
        if is_method:
            use = self._method(callee, function.child_by_field_name("type_arguments"), len(arguments))
        elif callee.type in PATHS and word(callee) not in frame.locals:
            use = self._function(function, len(arguments))
        else:
            use = self._called_value(callee, self._evaluate(callee, None), mark, len(arguments))
            if callee.type == "identifier":
                use = use._replace(site=self._sites.record("call", callee, unresolved("local-value")))
        if use.site:
            use.site.arguments = Arguments(len(arguments) - (use.takes_self and not is_method))
        if expected is not None:
            frame.solver.unify(use.output, expected)
        self._pass_all(arguments, use, mark)
        if use.item and in_project(use.item):
            frame.trail.add(Origin("result", use.item))
            if use.fields is not None:
                self._implicit.made(callee, use.output)
        elif is_method and use.site and use.site.name in KEEPERS and word(callee.children[0]) in frame.locals:
            frame.locals[word(callee.children[0])].stretches.append(slice(mark, frame.trail.mark()))
        return use.output

    def _pass_all(self, arguments: list[Node], use: Use, mark: int) -> None:
        inputs = [*(use.inputs or ()), *(Variable() for _ in arguments)]
        # Closures go last, when the other arguments have said what they are given.
        for closures in (False, True):
            for argument, wanted in zip(arguments, inputs, strict=False):
                if (argument.type == "closure_expression") == closures:
                    self.closure_mark, start = mark, self._at.frame.trail.mark()
                    self._pass(argument, wanted)
                    if use.site and not use.site.verdict.in_project and argument.type in PATHS:
                        self._hand_over(argument, use.site, start)
            self._at.frame.solver.require(use.clauses)

    def _hand_over(self, argument: Node, call: Site, mark: int) -> None:
        """A function that is passed to a library runs on behalf of this site."""
        trail = self._at.frame.trail
        if trail.mark() == mark or call.name in KEEPERS or word(argument) in self._at.frame.locals:
            return
        for origin in trail.origins_since(mark):
            if origin.kind == "function" and call.verdict.evidence not in ("local-value", "variable-value"):
                verdict = resolved("handed-over", self._items[origin.item].id)
                self._sites.record("dispatch", segments(argument)[-1][0] or argument, verdict)

    def _pass(self, argument: Node, wanted: Value) -> None:
        solver = self._at.frame.solver
        given, known = self._evaluate(argument, wanted), solver.known(wanted)
        if known and known.head in ("fn", "dyn") and (wanted_call := solver.callable(known)):
            wanted, given = wanted_call, solver.callable(given) or given
        # Many types coerce to a reference to one of these, so it says nothing of the argument.
        pointee = solver.peeled(wanted)
        if solver.peeled(given) or not (pointee and pointee.head in ("str", "[]", "dyn")):
            solver.unify(wanted, given)

    def _function(self, path: Node, count: int) -> Use:
        use = self._paths.use(path, "call")
        if use.item is None or use.site is None or self._items.kind(use.item) != "constant":
            return use
        use.site.verdict, use.site.ask = unresolved("variable-value"), False
        mark = self._at.frame.trail.mark()
        return self._called_value(path, self._paths.value(path).output, mark, count)._replace(site=use.site)

    def _called_value(self, callee: Node, value: Value, mark: int, count: int) -> Use:
        """The callee was evaluated since a mark in the trail."""
        frame = self._at.frame
        if verdict := self._callables.verdict(frame.trail.origins_since(mark), count):
            self._sites.record("dispatch", _last_name(callee), verdict)
        called = frame.solver.callable(value)
        return Use(called.arguments[-1], called.arguments[:-1]) if called else Use(Variable())

    def _method(self, callee: Node, type_arguments: Node | None, count: int) -> Use:
        frame, receiver, node = self._at.frame, callee.children[0], callee.child_by_field_name("field") or callee
        name, mark = word(node), frame.trail.mark()
        value = self._evaluate(receiver, None)
        if name.isdigit():
            return self._called_value(callee, self._fields.of_receiver(callee, value, mark, READ), mark, count)
        chain, given = list(frame.solver.steps(value)), self._written.arguments(type_arguments)
        offers, taken_as = self._offers(chain, name)
        if not offers and not self._guesses.is_common(name) and (inner := frame.solver.wrapped(chain[-1])):
            offers, taken_as = self._offers(list(frame.solver.steps(inner)), name)
            offers = [offer for offer in offers if in_project(offer.member)]
            frame.trail.doubt(Doubt.LIBRARY_TYPE if offers else 0)
        if not offers or taken_as is None:
            return self._unknown_method(chain, node, receiver_name(receiver), count)
        use = self._associated.offered(offers, node, "call", given, receiver_evidence(receiver))
        if use.site:
            use.site.verdict = use.site.verdict.doubted(frame.trail.doubts_since(mark))
        if not in_project(offers[0].member):
            self._associated.forwarded(node, taken_as, use.output)
            if offers[0].trait and offers[0].trait.head == frame.solver.types.standard("Iterator"):
                self._implicit.call(node, "Iterator", "next", taken_as)
        if not use.inputs:
            return use
        frame.solver.unify(use.inputs[0], taken_as)
        return use._replace(inputs=use.inputs[1:])

    def _offers(self, chain: list[Type | None], name: str) -> tuple[list[Offer], Type | None]:
        """Where the chain ends in an unknown type, only what is found before that counts."""
        frame, steps = self._at.frame, [step for step in chain if step]
        if chain[-1] is None and all(step.head in REFERENCES for step in steps):
            return [], None
        offers, taken_as = method_offers(frame.solver, frame.scope, steps, name)
        return [offer for offer in offers if chain[-1] or frame.solver.peeled(offer.subject)], taken_as

    def _unknown_method(self, chain: list[Type | None], node: Node, spelled: str, count: int) -> Use:
        name, last = word(node), chain[-1]
        verdict = self._guesses.missed([step for step in chain if step], name, spelled, count, whole=last is not None)
        site = self._sites.record("call", node, verdict)
        site.virtual = verdict.outcome == "ambiguous"
        if last and is_number(last.head) and name.startswith(_KEEP_THE_NUMBER_TYPE):
            return Use(last, site=site)
        if last and is_number(last.head) and name.startswith("checked_"):
            return Use(Type(self._at.frame.solver.types.standard("Option"), (last,)), site=site)
        return Use(Variable(), site=site)

    def literal(self, node: Node, expected: Value | None) -> Value:
        """`Point { x: 1, ..rest }`."""
        name = node.child_by_field_name("name") or node.children[0]
        use = self._paths.use(name, "call", "type")
        self._implicit.made(name, use.output)
        if expected is not None:
            self._at.frame.solver.unify(use.output, expected)
        names, has_base = [], False
        for field in parts(node.child_by_field_name("body")):
            inner = parts(field)
            if inner and field.type == "base_field_initializer":
                has_base = True
                self._pass(inner[-1], use.output)
            elif inner:
                names.append(word(inner[0]))
                self._pass(inner[-1], self._fields.of_whole(use, inner[0], WRITE))
        if use.site:
            use.site.arguments = Arguments(0, tuple(dict.fromkeys(names)), has_base)
        return use.output


def _last_name(callee: Node) -> Node:
    """The word that stands for a called value: `run` in `(command.run)()`, and `TABLE` in `TABLE[0]()`."""
    while callee.type not in PATHS and (inner := parts(callee)):
        if callee.type == "field_expression":
            return inner[-1]
        callee = inner[0]
    return segments(callee)[-1][0] or callee
