"""Turns a file's uses into sites."""

import contextlib
import re

from msgspec.structs import replace

from edgewise.binding.flow import UNKNOWN, Flow, Step
from edgewise.binding.project import Project, TooDeepError
from edgewise.binding.sites import Arguments, Bound, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.extraction import COMPONENT_FILES, DECLARATION_FILES
from edgewise.languages.typescript.guesses import RUNNABLE, Guesses
from edgewise.languages.typescript.layout import Layout
from edgewise.languages.typescript.targets import Target
from edgewise.languages.typescript.terms import Body, Interface, Ref, Space, Use
from edgewise.languages.typescript.values import BARE, LIBRARY, Found, Instance
from edgewise.syntax.facts import path_of

_SITE_KINDS: dict[str, SiteKind] = {
    "call": "call",
    "type_ref": "type_ref",
    "import": "import",
    "inherits": "inherits",
    "implements": "implements",
}
_EXTENSION = re.compile(r"(?:/index)?(?:\.d)?\.\w+$")
_ASSETS = re.compile(r"\.(?:json|css|scss|less|svg|png|jpe?g|gif|webp|wasm|node|html|md|txt|ya?ml)(?:\?.*)?$")


class TypeScriptBinder:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self._engine = Guesses(project)

    def bind(self, path: str, body: Body) -> Bound:
        self._engine.body = body.terms
        return _FileBinder(self._engine, path, body).bound()


class _FileBinder:
    def __init__(self, engine: Guesses, path: str, body: Body) -> None:
        self.engine, self.path, self.body = engine, path, body
        self.typed = engine.interface(path).typed
        self.sites: list[Site] = []
        self.imports: dict[str, None] = {}
        self.used: dict[Ref, dict[str, None]] = {}
        self.called = {use.term for use in body.uses if use.kind == "call"}
        self.spellings: dict[Ref, str] = {}
        self.names: dict[tuple[Ref, Space], tuple[Target, str]] = {}
        self.handlers = {
            "call": self._value,
            "read": self._value,
            "base": self._value,
            "store": self._store,
            "run": self._run,
            "overrides": self._override,
            "redefines": self._override,
        }

    def bound(self) -> Bound:
        engine, folder = self.engine, self.path.rpartition("/")[0]
        for use in self.body.uses:
            term = engine.term(self.path, use.term)
            self.spellings[use.term] = use.name
            if isinstance(term, t.Member):
                self.used.setdefault(term.receiver, {})[term.name] = None
        for term in (*engine.interface(self.path).terms, *self.body.terms):
            if isinstance(term, t.Import) and (found := engine.locate(folder, term.specifier).path):
                self.imports[found] = None
        for use in self.body.uses:
            try:
                self.handlers.get(use.kind, self._declaration)(use)
            except TooDeepError:
                if use.kind in _SITE_KINDS:
                    self._add(use, unresolved("too-deep"))
        self._implementations()
        self.sites.sort(key=lambda site: (site.line, site.column))
        ambient = [path for path, _ in engine.project.postings("ambient")]
        entries = [self.path] if engine.modules.is_entry(self.path) else []
        return Bound(self.sites, [*self.imports, *ambient], _EXTENSION.sub("", self.path) + ".", entries=entries)

    def _add(self, use: Use, verdict: Verdict, kind: SiteKind | None = None) -> Site:
        kind = kind or _SITE_KINDS.get(use.kind, "reference")
        source = f"{self.path}::{use.source}" if use.source else self.path
        arguments = Arguments(use.count, (), use.spread) if use.count >= 0 and kind == "call" else None
        site = Site(kind, use.line, use.column, use.name, source, verdict, arguments, tentative=kind == "reference")
        # The server does not read components, and has nothing to add about a parameter or a file of data.
        is_component = verdict.outcome == "resolved" and path_of(verdict.targets[0]).endswith(COMPONENT_FILES)
        site.ask = (
            not is_component and verdict.evidence not in ("local-value", "variable", "asset") and use.name != "super"
        )
        self.sites.append(site)
        return site

    def _named(self, ref: Ref, space: Space) -> tuple[Target, str]:
        if (ref, space) not in self.names:
            found = self.engine.named(self.path, ref, space)
            target, evidence = self.engine.target(found), found.evidence if found else "missing-export"
            if found and "global" in evidence:
                self.imports.update(dict.fromkeys(place.path for place in found.places))
            if target.kind == "outside" and evidence in ("scope", "import", "outside-type"):
                evidence = "outside-import"
            self.names[ref, space] = target, evidence
        return self.names[ref, space]

    def _declaration(self, use: Use) -> None:
        """A type or an import, for which any declaration is a target."""
        term = self.engine.term(self.path, use.term)
        space: Space = "both" if use.kind == "import" else "type"
        target, evidence = self._named(use.term, space)
        if target.kind == "unknown" and use.kind == "inherits":
            target, evidence = self._named(use.term, "value")
        if target.place and isinstance(self.engine.at(target.place), t.TypeParameter):
            return
        if target.kind == "outside":
            self._add(use, external(evidence, target.name))
        elif target.name and (target.kind != "variable" or use.kind != "inherits"):
            self._add(use, resolved("alias" if target.aliased else evidence, target.name))
        elif use.kind == "import" and target.place:
            self._add(use, resolved(evidence, target.place.path)).ask = False
        elif isinstance(term, t.Import) and _ASSETS.search(term.specifier):
            self._add(use, unresolved("asset"))
        else:
            self._add(use, unresolved(evidence if evidence.startswith("missing") else "variable-value"))
            if target.name:
                self._add(use, resolved("variable", target.name), "reference")

    def _value(self, use: Use) -> None:
        term = self.engine.term(self.path, use.term)
        while isinstance(term, t.Narrowed):
            term = self.engine.term(self.path, term.subject)
        if isinstance(term, t.Member):
            self._member(use, term)
            return
        target, evidence = self._named(use.term, "value")
        evidence = "alias" if target.aliased else evidence
        is_component = target.kind == "module" and target.name.endswith(COMPONENT_FILES)
        if target.kind == "callable" or is_component:
            if use.kind == "call" or not target.aliased:
                self._add(use, resolved(evidence, target.name)).virtual = (
                    _is_declared_only(target.name) and use.kind == "call"
                )
        elif use.kind != "call":
            if target.kind == "type" and target.place and getattr(self.engine.at(target.place), "kind", "") == "enum":
                self._add(use, resolved(evidence, target.name))
        elif target.kind == "outside":
            self._add(use, external(evidence, target.name))
        else:
            is_local = isinstance(term, t.Parameter) or (isinstance(term, t.Variable) and term.local and not term.fixed)
            lost = evidence if evidence.startswith("missing") else "variable-value"
            site = self._add(use, unresolved("local-value" if is_local else lost))
            site.ask &= not self._is_choice(target)
            self._held(use, [target])

    def _is_choice(self, target: Target) -> bool:
        """Whether a variable is given one of several values. The server would name just one of them."""
        if target.place is None:
            return False
        values = getattr(self.engine.at(target.place), "values", ())
        return any(isinstance(self.engine.term(target.place.path, each), t.Combination) for each in values)

    def _held(self, use: Use, holders: list[Target]) -> None:
        """For the call of a variable or a field: a reference to that, and what may run."""
        if names := [each.name for each in holders if each.kind == "variable" and each.name]:
            self._add(use, resolved("variable", *dict.fromkeys(names)), "reference").virtual = True
        self._may_run(use, use.term)

    def _may_run(self, use: Use, callee: Ref) -> None:
        flow = self._flow(callee, far=True)
        if targets := self.engine.functions(flow):
            self._add(use, resolved("callable-flow", *targets), "dispatch")

    def _flow(self, ref: Ref, *, far: bool = False) -> Flow:
        """Following untyped parameters to their callers is the costly step, so it is taken only on demand."""
        with contextlib.suppress(TooDeepError):
            return self.engine.evaluate(self.path, ref, BARE[-1 if far and not self.typed else 0])
        return UNKNOWN

    def _member(self, use: Use, term: t.Member) -> None:
        engine, name, is_call = self.engine, term.name, use.kind == "call"
        roles = engine.roles(name)
        if not is_call and roles <= {"field"}:
            return
        receiver = self._flow(term.receiver)
        known = engine.on_receiver(receiver, name)
        if (known is None or known[0].outcome == "ambiguous") and roles and not self.typed:
            receiver = self._flow(term.receiver, far=True)
            known = engine.on_receiver(receiver, name) or known
        if known and known[0].outcome == "external" and {"added", "method"} <= roles:
            known = known if any(each.place for each in known[1]) else None
        verdict, targets = known or (self._unknown(use, term, receiver, roles), [])
        if getters := [each.name for each in targets if each.kind == "getter"]:
            self._add(use, resolved("implicit-call", *dict.fromkeys(getters)), "dispatch")
            self._add(use, resolved("variable", *dict.fromkeys(getters)), "reference").virtual = True
        if not is_call:
            is_open = not known and ("accessor" in roles or (use.kind == "read" and "method" in roles))
            if is_open or verdict.outcome in ("resolved", "ambiguous"):
                self._add(use, verdict)
            return
        if verdict.outcome == "external" and not roles - {"field"}:
            verdict = replace(verdict, evidence="foreign-name")
        shapes = [engine.at(value) for value in receiver.values if isinstance(value, Instance)]
        is_required = (
            isinstance(engine.term(self.path, term.receiver), t.Import) and shapes and shapes[0].kind == "object"
        )
        if is_required and verdict.evidence == "class-hierarchy":
            verdict = replace(verdict, evidence="import")
        site = self._add(use, verdict)
        # The server knows nothing of prototypes, and its silence there must not pass for blindness.
        site.ask &= not (verdict.outcome == "resolved" and any(shape.assembled for shape in shapes))
        self._set_receiver(site, term, receiver)
        if known and verdict.outcome == "unresolved":
            self._held(use, targets)
        elif name in ("call", "apply") and verdict.outcome != "resolved":
            self._may_run(use, term.receiver)

    def _unknown(self, use: Use, term: t.Member, receiver: Flow, roles: frozenset[str]) -> Verdict:
        if not roles:
            return external("foreign-name")
        called = use.kind == "call"
        wanted = roles & ({"accessor"} if use.kind == "base" else RUNNABLE - {"accessor"} if called else RUNNABLE)
        if not wanted or (not called and "field" in roles):
            return unresolved("unknown-receiver")
        holder = self.engine.term(self.path, term.receiver)
        known = (self.engine.at(value).name for value in receiver.values if isinstance(value, Instance))
        spelled = next(known, "") or self.spellings.get(term.receiver) or getattr(holder, "name", "")
        used = list(self.used.get(term.receiver, ())) if term.receiver else []
        return self.engine.guessed(
            self.path, self.imports, spelled if isinstance(spelled, str) else "", term.name, used, called
        )

    def _set_receiver(self, site: Site, term: t.Member, receiver: Flow) -> None:
        made = self.engine.term(self.path, term.receiver)
        if isinstance(made, t.Variable) and made.fixed and not made.declared and made.values:
            made = self.engine.term(self.path, made.values[0])
        is_exact = isinstance(made, t.Super) or (isinstance(made, t.Call) and made.constructs)
        values = [value for value in receiver.values if value != v.NULL]
        may_be_heir = isinstance(made, t.This) or (isinstance(made, t.Member) and made.name == "constructor")
        is_exact |= len(values) == 1 and isinstance(values[0], v.Static) and not may_be_heir
        site.virtual = not is_exact or any(map(_is_declared_only, site.verdict.targets))
        if len(values) == 1 and isinstance(values[0], Instance) and values[0].path != LIBRARY and not receiver.open:
            shape = self.engine.at(values[0])
            if (
                shape.symbol
                and shape.kind == "class"
                and receiver.step != Step.ARGUMENT
                and not _is_declared_only(values[0].path)
            ):
                site.receiver = f"{values[0].path}::{shape.symbol}"

    def _store(self, use: Use) -> None:
        term = self.engine.term(self.path, use.term)
        if isinstance(term, t.Member) and "accessor" in self.engine.roles(term.name):
            findings = (self.engine.member(value, term.name) for value in self._flow(term.receiver).values)
            places = [(place.path, self.engine.at(place)) for found in findings if found for place in found.places]
            if setters := [f"{path}::{each.symbol}" for path, each in places if getattr(each, "role", "") == "setter"]:
                self._add(use, resolved("implicit-call", *dict.fromkeys(setters)), "dispatch")

    def _run(self, use: Use) -> None:
        term = self.engine.term(self.path, use.term)
        known = self.engine.roles(term.name) and self.engine.on_receiver(self._flow(term.receiver), term.name)
        if known and known[0].outcome == "resolved":
            self._add(use, replace(known[0], evidence="implicit-call"), "dispatch")

    def _override(self, use: Use) -> None:
        engine, term = self.engine, self.engine.term(self.path, use.term)
        above = engine.term(self.path, term.receiver)
        is_super = isinstance(above, t.Super)
        owners = (Instance(self.path, above.shape, BARE[0]),) if is_super else self._flow(term.receiver).values
        findings: list[Found] = []
        for owner in owners:
            if isinstance(owner, Instance):
                findings += engine.overridden(owner, term.name, is_super and above.static)
        declared = [(found, place) for found in findings if found.evidence != "mapped" for place in found.places[:1]]
        own = [
            (found, f"{p.path}::{symbol}")
            for found, p in declared
            if p.path != LIBRARY and (symbol := getattr(engine.at(p), "symbol", ""))
        ]
        is_literal = is_super and engine.term(self.path, above.shape).kind == "object"
        if own:
            evidence = "expected-type" if is_literal else "class-hierarchy"
            self._add(use, resolved(evidence, *dict.fromkeys(name for _, name in own)), "overrides")
        elif not is_literal and (beyond := [each for each in map(engine.target, findings) if each.kind == "outside"]):
            # The members of a type from outside are not known, so only the code's own word makes this an override.
            is_known = use.kind == "redefines" or any(found.places for found in findings) or use.term in self.called
            self._add(
                use, external("outside-base", beyond[0].name) if is_known else unresolved("unseen-base"), "overrides"
            )

    def _implementations(self) -> None:
        """A declaration file beside a JavaScript file is what callers bind to; the code overrides what it declares."""
        stem, _, extension = self.path.rpartition(".")
        twin = f"{stem}.d.{extension.replace('j', 't').removesuffix('x')}"
        if self.typed or not self.engine.project.exists(twin):
            return
        declared = {
            symbol.removesuffix("_").replace("_.", "."): symbol
            for term in self.engine.interface(twin).terms
            if (symbol := getattr(term, "symbol", ""))
        }
        for symbol, name, line, column in self.body.callables:
            if symbol in declared:
                verdict = resolved("declaration-file", f"{twin}::{declared[symbol]}")
                self.sites.append(Site("overrides", line, column, name, f"{self.path}::{symbol}", verdict))


def _is_declared_only(symbol: str) -> bool:
    return path_of(symbol).endswith(DECLARATION_FILES)
