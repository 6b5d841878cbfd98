"""The questions about a change. docs/impact.md tells what the answer holds."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from edgewise.errors import UsageError
from edgewise.graph.building import Building
from edgewise.model import LIKELY
from edgewise.query.change.records import Impact

if TYPE_CHECKING:
    from edgewise.query.reader import Reader


class Changes(Building):
    def impact(
        self,
        symbol: str | None = None,
        *,
        diff: str | None = None,
        before: Mapping[str, str | bytes | None] | None = None,
        depth: int | None = None,
        min_confidence: float = LIKELY,
        limit: int | None = None,
        wait: bool = False,
    ) -> Impact:
        """What depends on a symbol or on a change, and what the change breaks.

        A change is given by `diff`, a revision such as `HEAD` or a range, or by `before`, the earlier text of each
        edited file (None for a new one), which needs no git. `wait` finishes the index's update however long it takes.
        """
        if sum(each is not None for each in (symbol, diff, before)) != 1:
            raise UsageError("give either a symbol or a diff")

        def of_symbol(reader: "Reader") -> Impact:
            from edgewise.query.change.dependents import dependents
            from edgewise.query.usage.paths import members

            changed = members(reader, self._find(reader, symbol or ""))
            return Impact(**dependents(reader, changed, min_confidence, limit, depth))

        def of_change(reader: "Reader") -> Impact:
            from edgewise.query.change.impact import impact_of_diff
            from edgewise.query.change.versions import given, since

            if diff is None:
                return impact_of_diff(reader, given(reader, before or {}), min_confidence, limit, depth)
            return since(reader, diff, lambda r, earlier: impact_of_diff(r, earlier, min_confidence, limit, depth))

        return self._access.read(of_change if symbol is None else of_symbol, wait=wait)
