"""Which sites go to a server."""

from collections.abc import Iterable

from msgspec import Struct

from edgewise.binding.sites import Site
from edgewise.model import SURE
from edgewise.resolution.confidence import Calibration
from edgewise.store.records import Place, ServerAnswer

_NEVER_ASKED = frozenset({"overrides", "dispatch"})


class Scope(Struct, frozen=True):
    """What a server is asked about: `everything`, or the open sites. One that `needs_annotations` is spared some."""

    everything: bool
    needs_annotations: bool

    def wanted(self, sites: Iterable[Site], table: Calibration) -> dict[Place, Site]:
        """The sites at one place share an answer, and the last stands for them."""
        return {(site.line, site.column): site for site in sites if is_wanted(site, table, self.everything)}

    def asked(self, sites: Iterable[Site], table: Calibration) -> list[Site]:
        return [site for site in self.wanted(sites, table).values() if not self.spares(site)]

    def spares(self, site: Site) -> bool:
        return self._untyped_unless(site) == ()

    def libraries(self, site: Site) -> tuple[str, ...]:
        """If there are any, the server's answer is empty unless it finds one of them."""
        return self._untyped_unless(site) or ()

    def is_in_vain(self, site: Site, absent: set[str]) -> bool:
        """`absent` are the libraries that the server cannot find."""
        libraries = self.libraries(site)
        return bool(libraries) and absent.issuperset(libraries)

    def _untyped_unless(self, site: Site) -> tuple[str, ...] | None:
        return site.untyped_unless if self.needs_annotations and not (self.everything or site.verdict.doubts) else None


def is_wanted(site: Site, table: Calibration, everything: bool) -> bool:
    return site.ask and site.kind not in _NEVER_ASKED and (everything or not table.is_settled(site))


def is_still_open(site: Site, table: Calibration, answer: ServerAnswer | None) -> bool:
    """Whether a call is worth a second opinion: the first server had none, and layer 1 is unsure."""
    if site.kind != "call" or answer is None or not answer.is_empty or answer.by or not is_wanted(site, table, False):
        return False
    return table.confidences(site.kind, site.verdict, "unconfirmed")[0] < SURE
