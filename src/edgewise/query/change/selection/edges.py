"""The rules that edges give. Whatever names a function may run it, however faint the edge."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from edgewise.binding.rules import SHARED_RULES
from edgewise.model import SURE
from edgewise.query.change.selection.decorators import Decorators
from edgewise.query.change.selection.gates import Gates
from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.program import FUNCTIONS, File, Item, Program, declared, held, named, requesting
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure
from edgewise.query.reader import Reader

# These lead from where a function ends up to the function. Where it was named has an edge too, and is the narrower.
_FLOWS = ("callable-flow", "table-entry", "wrapper")
_ON_ANY_RECEIVER = ("implicit-call", "computed-name")
_UNACCOUNTED = ("unknown-import", "missing-module", "undefined-name")

_ON_LOAD = "{} runs code on the way when it is loaded"
_GUESSED = "an uncertain edge leads to {}"


class Site(NamedTuple):
    """Edges that say the same. `line` is 0 for most sites in the body of a function, where it does not matter."""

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

    def __init__(self, reader: Reader, program: Program, gates: Gates, rules: Rules) -> None:
        self._program, self._gates, self._rules = program, gates, rules
        self._hierarchy = reader.kept(Hierarchy)
        self.decorators = Decorators(program)
        self.users: dict[str, set[str]] = defaultdict(set)
        """For each file, the other files that import it, or name what is at its top level."""
        self.targets: set[str] = set()
        self.with_reads: set[str] = set()
        """The families of languages whose reads of values have edges."""
        self.keepers: set[str] = set()
        """What may keep something: the symbols with a call that is not plain, and functions that use a variable."""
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
        if target and self._makes_no_instance(file, site, owner, target):
            self._rules.add(actor, target.path)
            return
        if target and target.id in self.decorators.all_wrappers and target.parent == site.source:
            return
        # The owner of a decorator's site is what it decorates.
        for wrapper in self.decorators.wrappers.get(site.target, ()):
            self._rules.add(actor, wrapper)
        if target and target.id in self._gates.handlers and self._add_handler(file, site, actor, target):
            return
        is_in_function = owner is not None and owner.kind in FUNCTIONS
        if (
            target
            and target.id in self._gates.served
            and site.kind != "inherits"
            and not is_in_function
            and self._gates.only_declares(file, file.line(site.line))
        ):
            self._rules.add(file.path, declared(target.id))
            return
        if site.kind == "dispatch" and site.outcome == "unresolved":
            self._rules.add(actor, requesting(file.family))
        actors = [(actor, None)] if not self._runs_on_load(site, owner, actor) else self._on_load(file, actor)
        for each, reason in actors:
            if site.is_open and site.kind != "dispatch":
                self._rules.add(each, named(file.family, site.name), reason)
            if site.evidence in _UNACCOUNTED:
                self.unaccounted.append((each, site))
            if target:
                self._add_use(each, site, target, reason)

    def _makes_no_instance(self, file: File, site: Site, owner: Item | None, target: Item) -> bool:
        if file.conventions.types_make_instances:
            return False
        if site.kind == "type_ref":
            # An alias with a call in it may tell a framework what to run.
            is_alias = target.kind in ("type", *VALUES) and "(" not in self._program.text_of(target)
            return (target.kind == "class" or is_alias) and not self._is_read(file, site, owner)
        if site.kind != "reference" or target.kind != "class" or site.name not in (line := file.line(site.line)):
            return False
        rest = file.conventions.type_tests.sub(" ", line)
        if target.id not in self._hierarchy.outside_bases and target.id not in self._hierarchy.bases:
            fields = (each.name for each in self._program.members.get(target.id, ()) if each.kind in VALUES)
            for field in filter(rest.__contains__, fields):
                rest = re.sub(rf"\b{re.escape(site.name)}\.{re.escape(field)}\b", " ", rest)
        return not re.search(rf"\b{re.escape(site.name)}\b", rest)

    def _is_read(self, file: File, site: Site, owner: Item | None) -> bool:
        """Whether a framework may read an annotation, and make instances: that of a decorated symbol, or of a model."""
        if owner is None:
            return True
        holder = self._program.type_of(owner)
        if owner.kind in VALUES and holder is None:
            declared, _, value = self._program.text_of(owner).partition("=")
            return site.name not in declared or site.name in value
        if owner.kind in FUNCTIONS:
            is_injected = "constructor" in owner.traits and holder and holder.decorators
            return bool(is_injected) or not all(map(file.conventions.plain.fullmatch, owner.decorators))
        model = owner if owner.kind in TYPES else holder
        if model is None or model.decorators:
            return True
        lineage = [model.id, *closure([model.id], self._hierarchy.bases)]
        bases = [base for each in lineage for base in self._hierarchy.outside_bases.get(each, ())]
        return not all(map(file.conventions.inert_bases.fullmatch, bases))

    def _add_handler(self, file: File, site: Site, actor: Fact, handler: Item) -> bool:
        """Whether that is all there is to say of a site that names a handler."""
        if site.kind == "dispatch" and site.evidence not in SHARED_RULES:
            self._rules.add(actor, handler.id)
            self._gates.note_followed(file.path, site.line)
            return True
        line = file.line(site.line)
        if site.kind in ("reference", "dispatch") and self._gates.is_declared_at(handler.id, file, line):
            self._rules.add(actor, handler.path)
            return True
        return False

    def _on_load(self, file: File, actor: Fact) -> list[tuple[Fact, Reason | None]]:
        loaded = file.path, Reason(_ON_LOAD, file.path)
        return [loaded] if actor == file.path else [loaded, (actor, None)]

    def _runs_on_load(self, site: Site, owner: Item | None, actor: Fact) -> bool:
        """Calls outside the bodies of functions do, as does what stands in a class's head beside its bases."""
        if not site.line or actor == held(site.path) or (owner and "local" in owner.traits):
            return False
        if owner and owner.kind in FUNCTIONS and site.line >= owner.line:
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
        elif site.kind == "dispatch" and target.test:
            # A test's callback is there only if that test has made it.
            self._rules.add_both(actor, target.parent if "local" in target.traits else target.path, target.id, reason)
        else:
            self._rules.add(actor, target.id, reason)

    def _add_import(self, file: File, site: Site, actor: Fact, target: Item | None) -> None:
        self.imports[file.path].append(site)
        if target is None:
            if site.outcome == "unresolved":
                self.unaccounted.append((actor, site))
            return
        self._rules.add(actor, target.path)
        line = file.line(site.line)
        if target.id in self._gates.handlers or target.id in self._gates.served:
            return
        if target.kind != "module":
            # What a package or a file of tests imports is there to be found in it.
            if file.is_test or file.conventions.folder_files.fullmatch(posixpath.basename(file.path)):
                self._rules.add(held(file.path), target.id)
            self._rules.add_both(named(file.family, site.name), held(file.path), target.id)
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
            if owner and not file.conventions.plain.fullmatch(site.target or site.name):
                self.keepers.add(owner.id)
        if target is None:
            return
        is_named = not site.is_open and site.kind != "dispatch" and self._program.holder(target) is None
        if target.path != file.path and (is_named or site.kind == "import"):
            self.users[target.path].add(file.path)
        if site.kind != "overrides":
            self.targets.add(target.id)
        is_in_function = owner is not None and owner.kind in FUNCTIONS
        is_use = target.kind in VALUES and site.kind != "type_ref"
        if is_in_function and is_use and (site.kind != "write" or target.kind != "field"):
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
    CASE WHEN s.kind IN {FUNCTIONS} AND e.line >= s.line AND e.kind IN ('call', 'type_ref', 'read', 'write')
        THEN 0 ELSE e.line END,
    e.name, e.source, coalesce(e.target, ''), e.outcome, e.evidence,
    coalesce(e.capped, false) OR e.outcome IN ('ambiguous', 'unresolved') OR e.confidence < {SURE}
FROM edge_rows e LEFT JOIN symbol_rows s ON s.id = e.source
ORDER BY ALL"""
