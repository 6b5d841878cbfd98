"""The state of the walk through a C++ file's steps: their values, their places, and the sites that they give."""

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.c import shapes
from edgewise.languages.c.choices import Choices, is_worth_asking
from edgewise.languages.c.members import KINDS_OF_ACCESS
from edgewise.languages.c.overloads import Values
from edgewise.languages.c.scopes import Found, Place, Scopes
from edgewise.languages.c.shapes import Entry, Step, Type
from edgewise.languages.c.values import DEPENDENT, DOUBTFUL, Value
from edgewise.languages.c.view import View

EVIDENCE = ("declared-type", "inferred-type", "doubtful-type")
"""For a member, by the certainty of its receiver's type."""


class Walk:
    """`functions` holds the verdict on each step that names a function without calling it, by the step's number."""

    def __init__(self, view: View, scopes: Scopes, choices: Choices) -> None:
        self.steps = view.body.steps
        self.values: list[Value | None] = [None] * len(self.steps)
        self.functions: dict[int, Verdict] = {}
        self.sites: list[Site] = []
        self.number = 0
        self.place = Place(())
        self.this: Value | None = None
        self._view, self._scopes, self._choices = view, scopes, choices
        self._places = [scopes.place(context) for context in view.body.contexts]

    def go_to(self, number: int) -> Step:
        step = self.steps[number]
        self.number, self.sites = number, []
        self.place, self.this = self._places[step.context]
        return step

    def operands(self, step: Step) -> Values:
        return tuple(self.values[number] if number >= 0 else None for number in step.operands)

    def receiver_name(self, step: Step) -> str:
        return self.steps[step.operands[0]].type.name if step.operands[0] >= 0 else ""

    def given(self, step: Step) -> Values:
        """The template arguments that are written."""
        return tuple(self._scopes.type(self.place, each) for each in step.type.arguments)

    def lookup(self, step: Step, types: bool) -> Found:
        named = step.type
        return self._scopes.lookup(self.place, Type(named.name, owner=named.owner, arguments=named.arguments), types)

    def site(self, kind: SiteKind, step: Step, verdict: Verdict, count: int = -1, ask: bool = True) -> Site:
        source = self._view.body.contexts[step.context].source
        arguments = Arguments(count) if count >= 0 else None
        site = Site(kind, step.line, step.column, step.type.name, source, verdict, arguments)
        site.ask = ask and is_worth_asking(verdict)
        self.sites.append(site)
        return site

    def implicit_call(self, verdict: Verdict, name: str) -> Site:
        """The current step runs an operator or a destructor. Of overloads that tie, each is only possible."""
        if verdict.outcome == "resolved":
            verdict = resolved("implicit-call", *verdict.targets)
        site = self.site("dispatch", self.steps[self.number], verdict, ask=False)
        site.name = name
        return site

    def access(self, step: Step, verdict: Verdict | None, ask: bool = True, access: int = 0) -> None:
        for kind in KINDS_OF_ACCESS[access or step.access]:
            if verdict and step.line and verdict.outcome != "external" and (verdict.targets or verdict.capped):
                self.site(kind, step, verdict, ask=ask)

    def use_variable(self, step: Step, found: Found, const: bool, access: int = 0) -> Value | None:
        """Record the read or write of a variable that lookup found, and give its type."""
        variables = [entry for entry in found.entries if entry.kind == "variable"]
        if len(variables) == 1 and found.owner and variables[0].id:
            is_own = step.operation != "field" and step.operation != "method" and found.owner.certainty != DOUBTFUL
            verdict = resolved("class-hierarchy" if is_own else EVIDENCE[found.owner.certainty], variables[0].id)
            self.access(step, verdict, access=access)
        elif variables:
            # A server names the `extern` declaration, which is no symbol.
            self.access(step, self.named(variables, found, step), all(entry.id for entry in variables), access)
        return self.variable_type(found, const)

    def variable_type(self, found: Found, const: bool) -> Value | None:
        variable = next((entry for entry in found.entries if entry.kind == "variable"), None)
        value = variable and self._scopes.type(self._scopes.place_of(variable, found.owner), variable.type)
        if not variable or not value:
            return DEPENDENT if found.outside == DEPENDENT else None
        is_part = found.owner and not value.pointers and not (variable.type and variable.type.reference)
        if const and is_part and not variable.flags & shapes.MUTABLE:
            value = value._replace(const=True)
        if found.unseen:
            return value.at_most(DOUBTFUL)
        return value.at_most(found.owner.certainty) if found.owner else value

    def named(self, entries: list[Entry], found: Found, step: Step) -> Verdict:
        """The verdict on the declarations of one thing."""
        if found.unseen:
            return self._choices.weigh(dict.fromkeys(entries, 1.0))
        return self._choices.choose(entries, self._view.guard(step.line))

    def outside(self, found: Found, named: Type) -> Verdict:
        """The verdict on a name that lookup did not find in the project."""
        if found.outside and found.outside.head == DEPENDENT.head:
            return unresolved("template-parameter")
        name = "::".join(named.names())
        is_foreign = not self._view.is_named(named.name) or named.names()[0] == "std"
        return self._choices.foreign(name) if is_foreign else external("outside-import", name)
