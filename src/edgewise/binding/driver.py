"""The one loop over a file's sites. A language says what it finds; order and the guard against depth are here."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Protocol, TypeVar

from edgewise.binding.project import TooDeepError
from edgewise.binding.sites import Bound, Site

Unit = TypeVar("Unit")

_PLACE = attrgetter("line", "column")


class FileBinder(Protocol[Unit]):
    """Binds one file. A *unit* is what the language binds in one go: one use of a name, or one function's body."""

    def units(self) -> Iterable[Unit]: ...

    def findings(self, unit: Unit) -> Iterable[Site]:
        """The unit's sites, each with its targets, evidence and doubts. May raise `TooDeepError` at any point."""

    def left_open(self, unit: Unit) -> Iterable[Site]:
        """The unit's sites with the verdict `TOO_DEEP`, from syntax alone. Those already found are not taken."""

    def finish(self, sites: list[Site]) -> Bound:
        """The file's binding, given all its sites in the order of the text."""


def bind_file(binder: FileBinder[Unit]) -> Bound:
    sites: list[Site] = []
    for unit in binder.units():
        first = len(sites)
        try:
            sites += binder.findings(unit)
        except TooDeepError:
            found = set(map(_PLACE, sites[first:]))
            sites += [site for site in binder.left_open(unit) if _PLACE(site) not in found]
    sites.sort(key=_PLACE)
    return binder.finish(sites)
