"""The questions about a change. docs/impact.md tells what the answer holds."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from edgewise.errors import UsageError
from edgewise.graph.building import Building, root_of, store_access
from edgewise.model import LIKELY, StrPath

if TYPE_CHECKING:
    from edgewise.query.change.comparison import Difference
    from edgewise.query.change.records import Break, Impact
    from edgewise.query.reader import Reader
    from edgewise.query.usage.records import Doubted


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
        store: StrPath | None = None,
    ) -> Impact:
        """What depends on a symbol or on a change, and what the change breaks.

        A change is given by `diff`, a revision such as `HEAD` or a range, or by `before`, the earlier text of each
        edited file (None for a new one), which needs no git. A change waits for the index's update however long it
        takes, and with `wait` so does a symbol. `store` adds what a change breaks and reaches in a store's other
        repositories.
        """
        if sum(each is not None for each in (symbol, diff, before)) != 1:
            raise UsageError("give either a symbol or a diff")
        if symbol is None:
            self._refuse_for_a_store()
        elif store is not None:
            raise UsageError("a store is for a diff; for a symbol, ask the store itself, as with -C STORE")

        def of_symbol(reader: Reader) -> Impact:
            from edgewise.query.change.impact import Scope, impact_of_symbols
            from edgewise.query.usage.paths import members

            changed = members(reader, self._find(reader, symbol or ""))
            return impact_of_symbols(reader, changed, Scope(min_confidence, limit, depth))

        def of_change(reader: Reader) -> Impact:
            from edgewise.query.change.impact import Scope, impact_of_diff
            from edgewise.query.change.versions import given, since

            def judged(index: Reader, difference: Difference) -> Impact:
                scope = Scope(min_confidence, limit, depth)
                if store is None:
                    return impact_of_diff(index, difference, scope)
                from edgewise.fleet.across import impact_across

                with contextlib.closing(store_access(Path(root_of(store)).expanduser().resolve())) as access:
                    return impact_across(self.root, index, difference, scope, access)

            return judged(reader, given(reader, before or {})) if diff is None else since(reader, diff, judged)

        if symbol is None:
            return self._access.read(of_change, wait=True)
        return self._access.read(of_symbol, wait=wait)

    def breaks_of_edit(self, path: str, before: str | Iterable[str]) -> Doubted[Break]:
        """The likely breaks of one edit of a file, from the index as it stands: this neither updates it nor waits.

        `before` is the file's earlier text, or several guesses at it, of which the index tells the right one. In the
        answer, `possible` counts the fainter breaks, and `unresolved` the sites in files changed since indexing.
        """
        from edgewise.query.change.edit import breaks_of_edit

        texts = [before] if isinstance(before, str) else list(before)
        return self._access.read(lambda reader: breaks_of_edit(reader, path, texts), refresh=False)
