"""What a change in one checkout breaks and reaches in the other repositories of a store.

The checkout is indexed beside the files that use what has changed, and the change is judged as within one project.
"""

import contextlib
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from edgewise.errors import UsageError
from edgewise.fleet.archive import Archive
from edgewise.fleet.facts import read_facts, read_offer
from edgewise.fleet.fetching import Origin
from edgewise.fleet.joint import JointTree
from edgewise.fleet.manifest import Entry, Manifest
from edgewise.fleet.offers import offer_of
from edgewise.fleet.parts import borrowings_of
from edgewise.fleet.reading import StoreAccess
from edgewise.fleet.store import Store
from edgewise.fleet.taking import archived, fleet_identity, listed
from edgewise.indexing.updater import Updater
from edgewise.query.access import Access
from edgewise.query.change.changes import Diff
from edgewise.query.change.comparison import Difference
from edgewise.query.change.dependents import nearest_first, spread
from edgewise.query.change.impact import Scope, dependents_of, impact_of_diff
from edgewise.query.change.records import Break, Dependent, Impact
from edgewise.query.hierarchy import Hierarchy, closure
from edgewise.query.reader import Reader, among, checked_limit
from edgewise.wording import first_few

_HOPS = 2  # from a file that uses the change, to those of its repository that may tell its receivers' types


def impact_across(root: Path, checkout: Reader, difference: Difference, scope: Scope, access: StoreAccess) -> Impact:
    """The checkout's own impact, and that in the store. Paths and ids there begin with their repository's name.

    `root` is the user's checkout, and `checkout` an index of the version at which the change ends.
    """
    own = impact_of_diff(checkout, difference, scope)
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:

        def question(reader: Reader) -> Impact:
            return _Across(root, checkout, reader, access, Path(scratch).resolve()).added_to(own, difference, scope)

        return access.read(question)


class _Across:
    def __init__(self, root: Path, checkout: Reader, stored: Reader, access: StoreAccess, scratch: Path) -> None:
        self._checkout = checkout
        self._stored = stored
        self._store = access.store
        self._manifest = access.manifest
        self._scratch = scratch
        self._copy = Store(str(scratch / "checkout"))
        self._sources = archived(self._copy, scratch, *listed(checkout.root, self._store))
        with contextlib.closing(Archive(self._copy, self._sources)) as archive:
            self._offer, _ = offer_of(checkout.root, archive.contents())
        self._name = self._name_in_store(root)

    def _name_in_store(self, root: Path) -> str:
        """By its folder, or else by the packages that it provides, as a checkout may have any name."""
        entries = self._manifest.repositories
        at_this_place = [name for name, entry in entries.items() if Origin(name, entry.source).is_at(root)]
        if found := at_this_place or [name for name in entries if name == root.name]:
            return found[0]
        provided = {(family, each.name) for family, trade in self._offer.items() for each in trade.packages}
        for name, entry in entries.items():
            offer = read_offer(self._store, entry.facts) or {}
            if any((family, each.name) in provided for family, trade in offer.items() for each in trade.packages):
                found.append(name)
        if len(found) != 1:
            which = f"may be any of {first_few(found)}" if found else "is none of the repositories"
            raise UsageError(f"{root} {which} in {self._store}; give its folder the name that it has there")
        return found[0]

    def added_to(self, own: Impact, difference: Difference, scope: Scope) -> Impact:
        diff = Diff(self._checkout, difference.before)
        dependents = self._dependents([self._there(each.old_id) for each in diff.changes if each.old_id], scope)
        answer = replace(
            own,
            results=(*own.results, *dependents)[: checked_limit(scope.limit)],
            total=own.total + len(dependents),
            warnings=tuple(dict.fromkeys((*own.warnings, *self._stored.warnings))),
        )
        if not (users := self._users(diff)):
            return answer
        before = Difference({self._there(path): raw for path, raw in difference.before.items()})
        theirs = self._judged(users, before, replace(scope, min_confidence=0))
        breaks, unjudged = (self._elsewhere(found) for found in (theirs.breaks, theirs.unjudged))
        least = scope.min_confidence
        return replace(
            answer,
            breaks=(*own.breaks, *(each for each in breaks if each.confidence >= least)),
            unjudged=(*own.unjudged, *(each for each in unjudged if each.confidence >= least)),
            possible_breaks=own.possible_breaks + sum(each.confidence < least for each in (*breaks, *unjudged)),
        )

    def _there(self, path_or_id: str) -> str:
        return f"{self._name}/{path_or_id}"

    def _is_elsewhere(self, path_or_id: str) -> bool:
        return _repository_of(path_or_id) != self._name

    def _dependents(self, changed: Sequence[str], scope: Scope) -> list[Dependent]:
        steps, _ = spread(self._stored, changed, {}, scope.min_confidence, scope.depth)
        return dependents_of(self._stored, list(filter(self._is_elsewhere, nearest_first(steps))), steps)

    def _users(self, diff: Diff) -> set[str]:
        """The files of other repositories in which the change may break something, and those near them."""
        reshaped = [each for each in diff.changes if each.change != "body"]
        definitions = [(diff.old.get(each.old_id or "") or diff.new[each.id]).definition for each in reshaped]
        ids = {
            self._there(each) for d in definitions for each in (d.id, d.parent or "") if "::" in each or each == d.id
        }
        ids.update(closure(ids, self._stored.kept(Hierarchy).derived))
        names = {*diff.withdrawn, *(each.name for each in definitions)}
        using = f"{among('target', ids)} OR ({among('name', names)} AND starts_with(target, ?))"
        rows = self._stored.rows(f"SELECT DISTINCT path FROM edge_rows WHERE {using}", self._there(""))
        paths = {path for (path,) in rows if self._is_elsewhere(path)}
        for _ in range(_HOPS if paths else 0):
            near = f"""SELECT DISTINCT split_part(target, '::', 1) FROM edge_rows WHERE {among("path", paths)}
                AND outcome = 'resolved' AND split_part(target, '/', 1) = split_part(path, '/', 1)"""
            paths.update(path for (path,) in self._stored.rows(near))
        return paths

    def _judged(self, users: set[str], difference: Difference, scope: Scope) -> Impact:
        tree, entries = JointTree(self._scratch), self._manifest.repositories
        with contextlib.closing(Archive(self._copy, self._sources)) as archive:
            tree.add_user(self._name, archive, None)
        for family, trade in self._offer.items():
            for package in trade.packages:
                tree.offer(self._name, family, package)
        names = sorted(set(map(_repository_of, users)))
        for name in names:
            with contextlib.closing(Archive(self._store, entries[name].sources)) as archive:
                tree.add_user(
                    name, archive, read_facts(self._store, entries[name].facts) if self._is_own_code else None, users
                )
        self._add_their_packages(tree, [entries[name] for name in names])
        tree.index(self._manifest.layer, jobs=None)
        with contextlib.closing(Access(Updater(tree.directory), False, None)) as access:
            return access.read(lambda reader: impact_of_diff(reader, difference, scope))

    @property
    def _is_own_code(self) -> bool:
        """Facts that another version of edgewise made cannot be read."""
        return self._manifest.code == fleet_identity()

    def _add_their_packages(self, tree: JointTree, users: Iterable[Entry]) -> None:
        """The checkout stands in for its stored version, and for its rivals."""
        borrowings = (each for user in users if user.part for each in borrowings_of(self._store, user.part))
        for each in {(b.repository, b.family, b.number): b for b in borrowings}.values():
            is_rival = any(name == self._name for name, _ in each.rivals)
            if (
                each.repository != self._name
                and not is_rival
                and (entry := self._manifest.repositories.get(each.repository))
            ):
                with contextlib.closing(Archive(self._store, entry.sources)) as archive:
                    tree.add_package(each, archive, read_facts(self._store, entry.facts), self._is_own_code)

    def _elsewhere(self, breaks: Iterable[Break]) -> list[Break]:
        """A break is no surer than that its repository uses this one, in this version."""
        found = [each for each in breaks if self._is_elsewhere(each.path)]
        bounds = {
            name: _bound(self._store, self._manifest, name, self._name)
            for name in {_repository_of(b.path) for b in found}
        }
        return [replace(each, confidence=min(each.confidence, bounds[_repository_of(each.path)])) for each in found]


def _bound(store: Store, manifest: Manifest, user: str, provider: str) -> float:
    part = manifest.repositories[user].part
    borrowings = borrowings_of(store, part) if part else []
    bounds = [
        most for each in borrowings for name, most in ((each.repository, each.most), *each.rivals) if name == provider
    ]
    return max(bounds, default=1.0)


def _repository_of(path_or_id: str) -> str:
    return path_or_id.partition("/")[0]
