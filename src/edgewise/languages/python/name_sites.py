"""The sites of plain names, and of the attributes of modules."""

from msgspec import Struct

from edgewise.binding.flow import Step
from edgewise.binding.sites import Site, SiteKind, Verdict, ranked, resolved, unresolved
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.context import FileContext
from edgewise.languages.python.dispatch import Dispatch
from edgewise.languages.python.names import Binding, Bindings
from edgewise.languages.python.shapes import Use, UseKind
from edgewise.languages.python.values import Values

DECLARING: dict[UseKind, SiteKind] = {"type_ref": "type_ref", "import": "import", "inherits": "inherits"}
"""The uses that always make a site, and for which a variable is a target like any other."""


class Meaning(Struct, frozen=True, gc=False):
    """What a name stands for, and the verdict for reading it where it is a variable."""

    verdict: Verdict
    variable: Verdict | None = None


class NameSites:
    def __init__(self, context: FileContext, dispatch: Dispatch) -> None:
        self._context = context
        self._dispatch = dispatch
        self._inference = context.analyses.inference
        self._meanings: dict[tuple[Ref | str, bool], Meaning] = {}

    def meaning(self, use: Use) -> Meaning:
        terms = self._context.body.terms
        term = terms[use.term]
        # Each function has a term of its own for a module's name.
        key = term.name if type(term) is t.Global else use.term, use.kind in DECLARING
        meaning = self._meanings.get(key)
        if meaning is None:
            bindings = self._inference.names.bindings(self._context.path, terms, use.term)
            meaning = self._meanings[key] = self.meaning_of(bindings, use)
        return meaning

    def sites(self, use: Use, meaning: Meaning) -> list[Site]:
        verdict, variable = meaning.verdict, meaning.variable
        if use.kind == "call":
            return self._call(use, meaning)
        if use.kind in DECLARING:
            if use.kind == "type_ref" and verdict.evidence == "local-value":
                return []
            site = self._context.site(use, DECLARING[use.kind], verdict)
            is_base = use.kind == "inherits" and verdict.outcome == "resolved"
            return [site, *self._dispatch.of_base(use, verdict.targets[0])] if is_base else [site]
        sites = []
        is_definition = verdict.in_project and "::" in verdict.targets[0] and verdict.evidence != "local-alias"
        if is_definition and use.kind != "write":
            sites.append(self._context.site(use, "reference", verdict))
            if use.passed_to:
                sites += self._dispatch.handed_over(use, verdict.targets)
        if variable:
            sites.append(self._context.site(use, "write" if use.kind == "write" else "read", variable))
            # Asked about an alias, a server may name only what it stands for.
            sites[-1].ask = not is_definition
        return sites

    def _call(self, use: Use, meaning: Meaning) -> list[Site]:
        verdict, variable = meaning.verdict, meaning.variable
        sites = [self._context.site(use, "call", verdict)]
        is_data = variable is not None and verdict.evidence == "variable-value" and not self._holds_code(use.term)
        # Asked about such a variable, a server names no more than that and the `__call__` of its type.
        sites[0].ask = not is_data and verdict.evidence not in ("own-class", "local-alias")
        self._dispatch.note_call(use, verdict)
        if verdict.in_project:
            sites += self._dispatch.of_named(use, verdict.targets)
        elif verdict.outcome == "unresolved":
            sites += self._dispatch.of_value(use)
        if variable and verdict.outcome == "unresolved":
            sites.append(self._context.site(use, "reference", resolved("variable", variable.targets[0])))
            sites[-1].ask = False
        elif variable:
            sites.append(self._context.site(use, "read", variable))
            sites[-1].ask = False
        return sites

    def _holds_code(self, ref: Ref) -> bool:
        return any(isinstance(value, v.Function | v.Method | v.Class) for value in self._context.near.flow(ref).values)

    def meaning_of(self, bindings: Bindings, use: Use) -> Meaning:
        if len(bindings) == 1:
            return self._of_binding(bindings[0], use.kind in DECLARING)
        meanings = [self._of_binding(binding, use.kind in DECLARING) for binding in bindings]
        distinct = list({(each.verdict.outcome, each.verdict.targets): each.verdict for each in meanings}.values())
        variable = next((each.variable for each in meanings if each.variable), None)
        if variable and not all(each.variable and each.variable.targets == variable.targets for each in meanings):
            variable = ranked("conditional-definition", {variable.targets[0]: 1.0}, 1.0 + (not meanings[0].variable))
        if not distinct:
            return Meaning(unresolved("undefined-name"))
        if len(distinct) == 1 or all(verdict.targets and not verdict.in_project for verdict in distinct):
            return Meaning(distinct[0], variable)
        # Of the definitions in branches, the first is the usual one: the import that is tried, not its fallback.
        weights = {x.targets[0]: 1.0 if n else 2.0 for n, x in enumerate(distinct) if x.outcome == "resolved"}
        if not weights:
            return Meaning(unresolved("variable-value"), variable)
        return Meaning(ranked("conditional-definition", weights, len(distinct) + 1 - sum(weights.values())), variable)

    def _of_binding(self, binding: Binding, declares: bool) -> Meaning:
        evidence = binding.route or "scope"
        if binding.flow is not None:
            return Meaning(self._of_module_or_library(binding.flow, evidence))
        path = binding.path or self._context.path
        term = (self._inference.declarations.terms(path) if binding.path else self._context.body.terms)[binding.term]
        if type(term) is t.Defined or (type(term) is t.Variable and term.redefines):
            return Meaning(resolved(evidence, f"{path}::{term.local}"))
        if type(term) is t.Receiver:
            return Meaning(resolved("own-class", f"{path}::{term.owner}") if term.is_class else _LOCAL_VALUE)
        flow = self._inference.summary(path, binding.term, 0) if binding.path else self._context.near.flow(binding.term)
        if type(term) is not t.Variable:
            return Meaning(self._aliased(flow, "local-alias") or _LOCAL_VALUE)
        variable, alias = resolved(evidence, f"{path}::{term.local}"), self._aliased(flow, "alias")
        if declares:
            return Meaning(alias if alias and alias.in_project else variable)
        return Meaning(alias or unresolved("variable-value"), variable)

    def _of_module_or_library(self, flow: Values, evidence: str) -> Verdict:
        value = v.single(flow)
        if type(value) is v.External:
            evidence = "outside-import" if evidence == "import" else evidence
            return self._context.analyses.members.outside(evidence, value.name)
        if type(value) is v.Module:
            return resolved(evidence, value.path) if value.path else unresolved("namespace")
        return unresolved("missing-module")

    def _aliased(self, flow: Values, evidence: str) -> Verdict | None:
        """The verdict for a variable that is only another name for a definition."""
        match v.single(flow):
            case v.Method(id) if flow.step <= Step.ASSIGNED:
                return resolved(evidence, id).doubted(flow.doubts)
            case v.Function(id) | v.Class(id) if flow.step == Step.RULE:
                return resolved(evidence, id)
            case v.External(name) if flow.step == Step.RULE:
                return self._context.analyses.members.outside(evidence, name)
        return None


_LOCAL_VALUE = unresolved("local-value")
