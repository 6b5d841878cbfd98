"""The calls and overrides that do not fit what they are bound to, after a change."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec

from edgewise.binding.sites import Arguments
from edgewise.languages.catalog import family_of, specs
from edgewise.model import LIKELY, SURE, Edge
from edgewise.query.change.changes import Diff
from edgewise.query.change.overrides import mismatches
from edgewise.query.change.records import Break
from edgewise.query.hierarchy import TYPES, Hierarchy, closure
from edgewise.query.lookalikes import is_optional
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.usage.arguments import Parameters, parameters_of, passed, positional
from edgewise.query.usage.relations import Position, position

_FUNCTIONS = ("function", "method")
_CALLED_THROUGH_A_VALUE = ("callable-flow", "table-entry", "computed-name", "trace")


def break_at(edge: Edge, target: str, reason: str, confidence: float) -> Break:
    return Break(edge.kind, edge.path, edge.line, edge.column, edge.source, target, reason, round(confidence, 4))


def places(breaks: Iterable[Break]) -> set[Position]:
    return {(each.path, each.line, each.column) for each in breaks}


def surest(breaks: Iterable[Break]) -> list[Break]:
    """One for each site, in the order of the text."""
    best = {(each.path, each.line, each.column): each for each in sorted(breaks, key=lambda each: each.confidence)}
    return [best[site] for site in sorted(best)]


class Misfits:
    """Only the number and the keywords of arguments are judged. `unjudged` holds the sites where more may be wrong.

    An index from before the change serves too: its sites are then held against the new definitions, and keep their
    earlier places.
    """

    def __init__(self, reader: Reader, diff: Diff, *, index_is_earlier: bool = False) -> None:
        self._reader, self._diff, self._hierarchy = reader, diff, reader.kept(Hierarchy)
        self._index_is_earlier = index_is_earlier
        self.breaks: list[Break] = []
        self.unjudged: list[Break] = []
        self._entries: dict[str, Entry] = {}
        self._lenient: dict[str, bool] = {}
        self._reshaped = {c.id for c in diff.changes if c.change in ("signature", "added", "renamed") and "::" in c.id}
        self._resigned = {change.id for change in diff.changes if change.change == "signature"}
        # A class without a constructor may take its fields as arguments.
        fields = (c for c in diff.changes if c.kind == "field" and c.change != "body")
        self._refielded = {(diff.new.get(c.id) or diff.old[c.id]).definition.parent or "" for c in fields}
        self._check_calls()
        self._check_unbound()
        self._check_overrides()
        self._check_demands()

    def _load(self, ids: Iterable[str]) -> None:
        if not self._index_is_earlier:
            self._entries |= {entry.symbol.id: entry for entry in self._reader.entries_by("id", ids)}
            return
        diff = self._diff
        for entry in self._reader.entries_by("id", (diff.predecessor.get(each, each) for each in ids)):
            if version := diff.new.get(diff.successor.get(entry.symbol.id, "")):
                new = version.definition
                parameters = None if new.parameters is None else msgspec.json.encode(new.parameters).decode()
                entry = entry._replace(
                    symbol=replace(entry.symbol, id=new.id), parameters=parameters, traits=list(new.traits)
                )
            self._entries[entry.symbol.id] = entry

    def _is_edited(self, edge: Edge) -> bool:
        return not self._index_is_earlier and not self._diff.old_line(edge.path, edge.line)

    def _affected_sites(self) -> list[Edge]:
        """The uses of what has changed its shape, and those on edited lines."""
        diff, hierarchy = self._diff, self._hierarchy
        owners = {each.parent or "" for each in diff.gone if "constructor" in each.traits} | self._refielded
        owners |= {each for each in self._resigned if diff.new[each].definition.kind in TYPES}
        targets = {*self._reshaped, *owners, *closure(owners, hierarchy.derived)}
        targets |= {other for each in self._reshaped for other in hierarchy.called_as(each)}
        uses = "kind IN ('call', 'dispatch', 'reference') AND target_path IS NOT NULL"
        if self._index_is_earlier:
            earlier = {diff.predecessor.get(each, each) for each in targets} - {each.id for each in diff.gone}
            edges = self._reader.edges(f"{uses} AND {among('target', earlier)}")
            return [replace(edge, target=diff.successor.get(edge.target or "", edge.target)) for edge in edges]
        # Where an override is gone, its calls go to the base.
        names = {each.name for each in diff.gone}
        edges = self._reader.edges(
            f"{uses} AND ({among('target', targets)} OR {among('name', names)} OR {among('path', diff.before)})"
        )
        return [edge for edge in edges if edge.target in targets or edge.name in names or self._is_edited(edge)]

    def _check_calls(self) -> None:
        edges = self._affected_sites()
        arguments = passed(self._reader, (edge.path for edge in edges), (edge.name for edge in edges))
        runs = {target: self._hierarchy.run_by(target) for target in {edge.target or "" for edge in edges}}
        self._load([*runs, *(each for found in runs.values() for each in found)])
        for edge in edges:
            target, call = self._entries.get(edge.target or ""), arguments.get(position(edge))
            if target is None or "property" in target.traits or (edge.evidence == "override" and call):
                continue
            constructors = [self._entries[each] for each in runs[target.symbol.id] if each in self._entries]
            # A record's parameters are its fields, unless it has a constructor of its own.
            own = any(each.symbol.parent == target.symbol.id for each in constructors)
            running = [target] if target.parameters is not None and not own else constructors
            # What is passed where a function is handed over, or where a framework runs it, is not what it gets.
            if edge.kind == "call" or edge.evidence in _CALLED_THROUGH_A_VALUE:
                if call:
                    self._check_call(edge, call, running)
                else:
                    self._note_unchecked(edge, [target, *running], "its arguments are not known")
            elif target.symbol.id in self._resigned and target.symbol.kind in _FUNCTIONS:
                reason = "is used as a value" if edge.kind == "reference" else "its arguments are not known"
                self.unjudged.append(break_at(edge, target.symbol.id, reason, edge.confidence))

    def _note_unchecked(self, edge: Edge, running: list[Entry], reason: str) -> None:
        """A call that would have been checked: its target's signature has changed, or its own line."""
        functions = [entry.symbol.id for entry in running if entry.symbol.kind in _FUNCTIONS]
        changed = [entry.symbol.id for entry in running if entry.symbol.id in self._resigned]
        if changed or (functions and edge.kind == "call" and self._is_edited(edge)):
            self.unjudged.append(break_at(edge, (changed or functions)[0], reason, edge.confidence))

    def _check_call(self, edge: Edge, call: Arguments, runs: list[Entry]) -> None:
        target, edited = edge.target or "", self._is_edited(edge)
        known = [(entry, parameters) for entry in runs if (parameters := parameters_of(entry)) is not None]
        if not known:
            family = {target, *closure([target], self._hierarchy.bases)}
            if not runs and not family.isdisjoint(self._refielded) and (call.count or call.keywords or call.spread):
                self.unjudged.append(break_at(edge, target, "the fields of its class changed", edge.confidence))
            elif runs or self._entries[target].symbol.kind not in TYPES:
                self._note_unchecked(edge, runs or [self._entries[target]], "its parameters are not known")
            return
        # Constructors of one name are overloads, of which one has to fit; those of different names all run.
        for name in dict.fromkeys(entry.symbol.name for entry, _ in known):
            overloads = [(entry, parameters) for entry, parameters in known if entry.symbol.name == name]
            entry, parameters = next((each for each in overloads if not call.misfit(each[1])), overloads[0])
            identifier, old = entry.symbol.id, self._old_parameters(entry.symbol.id)
            if (reason := call.misfit(parameters)) and not self._may_bind_elsewhere(identifier, call):
                fitted = old is not None and not call.misfit(old)
                if fitted or edited or old is None or self._lost_a_member(edge):
                    confidence = min(edge.confidence, 1 if self._is_as_written(edge, entry, fitted) else LIKELY)
                    self.breaks.append(break_at(edge, identifier, reason, confidence))
                elif identifier in self._resigned:
                    self.unjudged.append(break_at(edge, identifier, f"{reason}, as before", edge.confidence))
            elif identifier in self._resigned and (doubt := self._doubt(call, old, parameters, edited)):
                self.unjudged.append(break_at(edge, identifier, doubt, edge.confidence))

    def _may_bind_elsewhere(self, identifier: str, call: Arguments) -> bool:
        """Whether another overload takes a call, which an earlier index cannot know."""
        if not self._index_is_earlier or identifier not in self._diff.new:
            return False
        overloads = self._diff.namesakes(self._diff.new[identifier].definition)
        return any(each.parameters is not None and not call.misfit(each.parameters) for each in overloads)

    def _old_parameters(self, identifier: str) -> Parameters | None:
        if identifier not in self._diff.new:
            return parameters_of(self._entries[identifier])
        old = self._diff.old.get(self._diff.predecessor.get(identifier, ""))
        return old.definition.parameters if old else None

    def _lost_a_member(self, edge: Edge) -> bool:
        """Whether the call may have run something else before."""
        gone, family = self._diff.gone, {edge.target, *closure([edge.target or ""], self._hierarchy.bases)}
        return any(each.name == edge.name or ("constructor" in each.traits and each.parent in family) for each in gone)

    def _is_as_written(self, edge: Edge, entry: Entry, fitted: bool) -> bool:
        """Whether a call's arguments surely arrive at the declared parameters, which a decorator can undo."""
        identifier, target = entry.symbol.id, self._entries[edge.target or ""]
        if edge.kind == "dispatch":
            return False
        if target is not entry and entry.symbol.parent != edge.target and self._may_construct_itself(target):
            return False
        if not fitted and (not self._is_called_plainly(edge, target) or self._is_lenient(entry)):
            return False
        if "decorated" not in entry.traits:
            return True
        old = self._diff.old.get(self._diff.predecessor.get(identifier, ""))
        return fitted and old is not None and old.decorators == self._diff.new[identifier].decorators

    def _is_called_plainly(self, edge: Edge, target: Entry) -> bool:
        """Not through a variable, which may hold it with arguments bound, nor from its class's body, unbound."""
        if edge.name == target.symbol.name:
            return target.symbol.kind != "method" or edge.source != target.symbol.parent
        imports = self._reader.edges_by("target", [target.symbol.id], ("import",))
        return any(each.path == edge.path for each in imports)

    def _is_lenient(self, entry: Entry) -> bool:
        """Whether calls that nobody touched do not fit an unchanged target either, so it takes more than it says."""
        identifier = entry.symbol.id
        if identifier not in self._lenient:
            calls = [] if identifier in self._reshaped else self._reader.edges_by("target", [identifier], ("call",))
            calls = [call for call in calls if call.confidence >= SURE and self._diff.old_line(call.path, call.line)]
            arguments = passed(self._reader, (call.path for call in calls), (call.name for call in calls))
            given = filter(None, (arguments.get(position(call)) for call in calls))
            self._lenient[identifier] = any(each.misfit(parameters_of(entry) or ()) for each in given)
        return self._lenient[identifier]

    def _may_construct_itself(self, heir: Entry) -> bool:
        """Whether a decorator may have given a class a constructor, or a library's base may come first."""
        decorated = "decorated" in heir.traits or heir.start_line < heir.symbol.line
        return decorated or heir.symbol.id in self._hierarchy.outside_bases

    def _doubt(self, call: Arguments, old: Parameters | None, new: Parameters, edited: bool) -> str:
        """Why a call that fits may be wrong all the same."""
        if old == new:
            return "" if edited else "the types or defaults changed, which are not checked"
        if call.spread:
            return "spreads its arguments"
        kept = {parameter.name for parameter in old or ()} & {parameter.name for parameter in new}
        for number, (was, now) in enumerate(zip(positional(old or ()), positional(new), strict=False), 1):
            if number <= call.count and was != now and not edited and (was in kept or now in kept):
                return f"argument {number} went to {was} and now goes to {now}"
        return ""

    def _check_unbound(self) -> None:
        """A call that has stopped fitting is less likely to be guessed, so those without the edge are looked at too."""
        self._load(self._resigned)
        changed = [self._entries[each] for each in sorted(self._resigned) if each in self._entries]
        sites = f"""SELECT DISTINCT path, line, "column", source, name FROM all_edge_rows WHERE kind = 'call'
            AND (capped OR outcome = 'unresolved') AND {among("name", (entry.symbol.name for entry in changed))}"""
        rows = self._reader.rows(sites)
        arguments = passed(self._reader, (row[0] for row in rows), (row[4] for row in rows))
        for entry in changed:
            old, new = self._old_parameters(entry.symbol.id), parameters_of(entry)
            for path, line, column, source, name in rows:
                if name != entry.symbol.name:
                    continue
                call, site = arguments.get((path, line, column)), ("call", path, line, column, source, entry.symbol.id)
                if call is None or old is None or new is None:
                    self.unjudged.append(Break(*site, "its arguments are not known", 0.0))
                elif not call.misfit(old) and (reason := call.misfit(new)):
                    self.breaks.append(Break(*site, reason, 0.0))

    def _check_overrides(self) -> None:
        hierarchy = self._hierarchy
        methods = [each for each in self._reshaped if self._diff.new[each].definition.kind == "method"]
        pairs = {(base, each) for each in methods for base in closure([each], hierarchy.bases)}
        pairs |= {(each, override) for each in methods for override in closure([each], hierarchy.derived)}
        self._load(each for pair in pairs for each in pair)
        edges = self._reader.edges_by("source", [*methods, *(override for _, override in pairs)], ("overrides",))
        for edge in edges:
            if (
                edge.outcome == "external"
                and edge.source in self._resigned
                and edge.source not in hierarchy.constructed
            ):
                doubt = "overrides a library's method, whose parameters are not known"
                self.unjudged.append(break_at(edge, edge.target or edge.name, doubt, edge.confidence))
        for base, override in sorted(pairs):
            own = [edge for edge in edges if edge.source == override]
            if not own or not {base, override} <= self._entries.keys() or "constructor" in self._entries[base].traits:
                continue
            taken, takes = parameters_of(self._entries[base]), parameters_of(self._entries[override])
            language = self._entries[override].symbol.language
            drops = specs()[family_of(language)].options.get("overrides_may_drop_parameters", False)
            earlier = mismatches(self._old_parameters(base), self._old_parameters(override), drops)
            now = mismatches(taken, takes, drops) or {}
            # Only a change of what matched before counts, apart from what no call of the base could get past.
            if fresh := [w for w in now if (w in ("shortest", "longest") if earlier is None else w not in earlier)]:
                edge = max(own, key=lambda edge: (edge.target == base, edge.confidence))
                # A new override may leave out options on purpose, and any may take them by keyword.
                lenient = earlier is None or any(each.passing == "keyword_rest" for each in takes or ())
                sure = fresh[0] == "shortest" or (fresh[0] == "longest" and not lenient)
                self.breaks.append(break_at(edge, base, now[fresh[0]], min(edge.confidence, 1 if sure else LIKELY)))

    def _check_demands(self) -> None:
        """A class that nothing derives from is taken to be concrete, so it has to have each new abstract member."""
        hierarchy = self._hierarchy
        for member in (each for each in self._diff.demanded if not is_optional(each.name, each.signature)):
            heirs = closure([member.parent or ""], hierarchy.derived)
            named = self._reader.entries_by("name", [member.name])
            owners = {each.symbol.parent for each in named if "abstract" not in each.traits}
            for heir in self._reader.symbols_by("id", heirs):
                is_concrete = heir.kind == "class" and not hierarchy.derived.get(heir.id)
                if is_concrete and owners.isdisjoint([heir.id, *closure([heir.id], hierarchy.bases)]):
                    place = heir.path, heir.line, heir.column
                    self.breaks.append(Break("implements", *place, heir.id, member.id, f"lacks {member.name}", LIKELY))
