"""Which packages of other repositories a repository is indexed beside, and how sure an edge into each may be."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from edgewise.fleet.offers import Offer
from edgewise.languages.distribution import Distribution, Package, distribution

RIVAL_PROVIDER, OTHER_VERSION, UNDECLARED_PROVIDER = "rival-provider", "other-version", "undeclared-provider"

# These are cautious, and not measured: only an installation could tell.
_PROBABLE, _IMPROBABLE = 0.75, 0.2


class Borrowing(Struct, frozen=True):
    """The package of that `number` among a repository's packages of a family.

    With a `doubt`, which becomes their evidence, edges into it have a confidence of at `most` so much. `rivals` are
    the other repositories that have its modules, each with the same bound.
    """

    repository: str
    family: str
    number: int
    package: Package
    doubt: str = ""
    most: float = 1.0
    rivals: tuple[tuple[str, float], ...] = ()


class _Provider(NamedTuple):
    repository: str
    number: int
    package: Package


class Planner:
    def __init__(self, offers: Mapping[str, Offer]) -> None:
        self._offers = offers
        self._providers: dict[tuple[str, str], list[_Provider]] = defaultdict(list)
        for name, offer in sorted(offers.items()):
            for family, trade in offer.items():
                for number, package in enumerate(trade.packages):
                    for module in package.modules:
                        self._providers[family, module].append(_Provider(name, number, package))

    def borrowings(self, name: str) -> list[Borrowing]:
        families = ((family, distribution(family)) for family in sorted(self._offers[name]))
        return [each for family, rules in families if rules for each in self._of_family(name, family, rules)]

    def _of_family(self, name: str, family: str, rules: Distribution) -> list[Borrowing]:
        """What it imports, and what those import in turn, as a class may have its base there."""
        trade = self._offers[name][family]
        required = _by_name(trade.requirements)
        own = {package.name for package in trade.packages}
        seen = {module for package in trade.packages for module in package.modules if rules.modules_are_exclusive}
        found: dict[_Provider, Borrowing] = {}
        declared, waiting = set(required), list(trade.imports)
        for module in waiting:
            if module in seen:
                continue
            seen.add(module)
            candidates = [each for each in self._providers.get((family, module), ()) if each.package.name not in own]
            for rivals in _rival_groups(candidates, rules):
                if not found.keys().isdisjoint(rivals):
                    continue
                chosen, borrowing = _chosen(family, rivals, required, rules)
                found[chosen] = borrowing
                theirs = self._offers[chosen.repository][family]
                waiting += theirs.package_imports[chosen.number]
                declared.update(needed for needed, _ in theirs.requirements)
        is_judged = bool(required) and rules.modules_are_exclusive
        return [_unless_undeclared(found[each], declared) if is_judged else found[each] for each in found]


def _by_name(requirements: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    versions = defaultdict(list)
    for name, required in requirements:
        versions[name].append(required)
    return dict(versions)


def _rival_groups(candidates: list[_Provider], rules: Distribution) -> Iterator[list[_Provider]]:
    """Of each group, only one can be installed."""
    groups = defaultdict(list)
    for each in candidates:
        groups["" if rules.modules_are_exclusive else each.package.name].append(each)
    yield from groups.values()


def _chosen(
    family: str, rivals: list[_Provider], required: Mapping[str, list[str]], rules: Distribution
) -> tuple[_Provider, Borrowing]:
    def fits(package: Package) -> bool:
        wanted = required.get(package.name, ())
        return not package.version or all(rules.admits(each, package.version) for each in wanted if each)

    def rank(provider: _Provider) -> tuple[bool, bool]:
        return provider.package.name in required, fits(provider.package)

    chosen = max(rivals, key=rank)
    others = {each.repository: rank(each) == rank(chosen) for each in rivals if each.repository != chosen.repository}
    place = chosen.repository, family, chosen.number, chosen.package
    if not others:
        return chosen, Borrowing(*place) if fits(chosen.package) else Borrowing(*place, OTHER_VERSION, _PROBABLE)
    most = min(_PROBABLE, round(1 / (1 + sum(others.values())), 4))
    bounds = tuple((other, most if is_equal else _IMPROBABLE) for other, is_equal in others.items())
    return chosen, Borrowing(*place, RIVAL_PROVIDER, most, bounds)


def _unless_undeclared(borrowing: Borrowing, declared: set[str]) -> Borrowing:
    """A module such as `utils`, of a package of another name that nothing requires, may as well be another's."""
    package = borrowing.package
    is_namesake = _letters(package.name) in map(_letters, package.modules)
    if borrowing.doubt or is_namesake or package.name in declared:
        return borrowing
    return Borrowing(borrowing.repository, borrowing.family, borrowing.number, package, UNDECLARED_PROVIDER, _PROBABLE)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
