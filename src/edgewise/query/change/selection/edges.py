"""The rules that edges give. Whatever names a function may run it, however faint the edge."""

from collections import defaultdict
from typing import NamedTuple

from edgewise.model import SURE
from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.program import FUNCTIONS, File, Item, Program, held, named
from edgewise.query.hierarchy import TYPES, VALUES
from edgewise.query.reader import Reader

# These lead from where a function ends up to the function. Where it was named has an edge too, and is the narrower.
_FLOWS = ("callable-flow", "table-entry", "wrapper")
_ON_ANY_RECEIVER = ("implicit-call", "computed-name")
_UNACCOUNTED = ("unknown-import", "missing-module", "undefined-name")

_ON_LOAD = "{} runs code on the way when it is loaded"
_GUESSED = "an uncertain edge leads to {}"


class Site(NamedTuple):
    """Edges that say the same. `line` is 0 in the body of a function, where it does not matter."""

    kind: str
    path: str
    line: int
    name: str
    source: str
    target: str
    outcome: str
    evidence: str
    is_open: bool


class EdgeRules:
    """Also gathers what the other rules need to know of the edges."""

    def __init__(self, reader: Reader, program: Program, rules: Rules) -> None:
        self._program, self._rules = program, rules
        self.users: dict[str, set[str]] = defaultdict(set)
        """For each file, the other files that import it, or name what is at its top level."""
        self.targets: set[str] = set()
        self.with_reads: set[str] = set()
        """The families of languages whose reads of values have edges."""
        self.computed: set[str] = set()
        """The values that are made by a call which may keep its arguments."""
        self.keepers: set[str] = set()
        """The functions that read or write a variable or a field, in which they may keep what they are given."""
        self.overriding_outside: set[str] = set()
        self.called_names: dict[str, set[str]] = defaultdict(set)
        self.imports: dict[str, list[Site]] = defaultdict(list)
        self.unaccounted: list[tuple[Fact, Site]] = []
        self._unloaded: dict[str, set[int]] = {}
        sites = [Site(*row) for row in reader.rows(_SITES)]
        self._values = {site.target for site in sites if site.kind in ("reference", "read")}
        for site in sites:
            if site.path in program.files:
                self._add(program.files[site.path], site)

    def actor(self, file: File, line: int, owner: Item | None) -> Fact:
        """What must be reached for a line to matter. `owner` is the symbol around it."""
        if owner and owner.kind in FUNCTIONS:
            return owner.id
        if line in self._lines_not_loaded(file):
            return held(file.path)
        return owner.id if owner and owner.kind != "module" else file.path

    def _add(self, file: File, site: Site) -> None:
        owner = self._program.items.get(site.source)
        if site.line and not (owner and owner.kind in FUNCTIONS):
            owner = file.owner_at(site.line) or owner
        actor = self.actor(file, site.line, owner)
        target = self._program.items.get(site.target) if site.outcome in ("resolved", "ambiguous") else None
        self._note(file, site, owner, target)
        if site.kind == "import":
            self._add_import(file, site, actor, target)
            return
        if site.kind == "overrides":
            self._add_override(site, target)
            return
        actors = [(actor, None)] if not self._runs_on_load(site, owner, actor) else self._on_load(file, actor)
        for each, reason in actors:
            if site.is_open and site.kind != "dispatch":
                self._rules.add(each, named(file.family, site.name), reason)
            if site.evidence in _UNACCOUNTED:
                self.unaccounted.append((each, site))
            if target:
                self._add_use(each, site, target, reason)

    def _on_load(self, file: File, actor: Fact) -> list[tuple[Fact, Reason | None]]:
        loaded = file.path, Reason(_ON_LOAD, file.path)
        return [loaded] if actor == file.path else [loaded, (actor, None)]

    def _runs_on_load(self, site: Site, owner: Item | None, actor: Fact) -> bool:
        """Calls outside the bodies of functions do, as does what stands in a class's head beside its bases."""
        if not site.line or actor == held(site.path) or (owner and "local" in owner.traits):
            return False
        if site.kind == "reference" and owner and owner.kind in TYPES:
            return site.line == owner.line
        return site.kind == "call" or owner is None or owner.kind == "module"

    def _add_use(self, actor: Fact, site: Site, target: Item, reason: Reason | None) -> None:
        if site.evidence in _FLOWS and (target.id in self._values or target.decorators):
            return
        owner = self._program.type_of(target)
        is_guess = site.outcome == "ambiguous"
        if is_guess:
            reason = reason or Reason(_GUESSED, target.id)
        if owner and (is_guess or site.evidence in _ON_ANY_RECEIVER):
            self._rules.add_both(actor, owner.id, target.id, reason)
        else:
            self._rules.add(actor, target.id, reason)

    def _add_import(self, file: File, site: Site, actor: Fact, target: Item | None) -> None:
        self.imports[file.path].append(site)
        if target is None:
            if site.outcome == "unresolved":
                self.unaccounted.append((actor, site))
            return
        self._rules.add(actor, target.path)
        line = file.lines[site.line - 1] if 0 < site.line <= len(file.lines) else ""
        if target.kind != "module":
            # A module's names include those that it imports.
            self._rules.add(held(file.path), target.id)
        elif file.conventions.whole_imports.search(line):
            self._rules.add(actor, held(target.path), Reason("{} is imported as a whole", target.path))

    def _add_override(self, site: Site, base: Item | None) -> None:
        method = self._program.items.get(site.source)
        if method is None:
            return
        if base is None:
            self.overriding_outside.add(method.id)
        elif owner := self._program.type_of(method):
            self._rules.add_both(base.id, owner.id, method.id)
        else:
            self._rules.add(base.id, method.id)

    def _note(self, file: File, site: Site, owner: Item | None, target: Item | None) -> None:
        if site.kind == "read":
            self.with_reads.add(file.family)
        if site.kind == "call":
            self.called_names[file.path].add(site.name)
            if owner and owner.kind in VALUES and not file.conventions.plain.fullmatch(site.target or site.name):
                self.computed.add(owner.id)
        if target is None:
            return
        is_named = not site.is_open and site.kind != "dispatch" and self._program.holder(target) is None
        if target.path != file.path and (is_named or site.kind == "import"):
            self.users[target.path].add(file.path)
        if site.kind != "overrides":
            self.targets.add(target.id)
        if target.kind in VALUES:
            self.keepers.add(site.source)

    def _lines_not_loaded(self, file: File) -> set[int]:
        if file.path not in self._unloaded:
            found, is_inside = set(), False
            for number, line in enumerate(file.lines, 1):
                if line[:1].strip() and not line.startswith(file.conventions.comments):
                    is_inside = bool(file.conventions.not_on_load.search(line))
                if is_inside:
                    found.add(number)
            self._unloaded[file.path] = found
        return self._unloaded[file.path]


_SITES = f"""
SELECT DISTINCT e.kind, e.path,
    CASE WHEN s.kind IN {FUNCTIONS} AND e.line >= s.line AND e.kind != 'import' THEN 0 ELSE e.line END,
    e.name, e.source, coalesce(e.target, ''), e.outcome, e.evidence,
    coalesce(e.capped, false) OR e.outcome IN ('ambiguous', 'unresolved') OR e.confidence < {SURE}
FROM edge_rows e LEFT JOIN symbol_rows s ON s.id = e.source
ORDER BY ALL"""
