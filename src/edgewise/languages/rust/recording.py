"""Collects one file's sites, and turns what was found for a name into a verdict."""

import re

from tree_sitter import Node

from edgewise.binding.sites import Site, SiteKind, Verdict, external, ranked, resolved, unaccounted, unresolved
from edgewise.languages.rust.declared import Types
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.names import PRIMITIVES, STANDARD_CRATES, Found
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.terms import Lines, word

_ALWAYS_THERE = frozenset({*STANDARD_CRATES, "proc_macro", "test", *PRIMITIVES})
_WIDELY_USED = frozenset(
    "actix_web anyhow axum bytes chrono clap futures hyper itertools libc log quote rand rayon regex reqwest "  # noqa: SIM905
    "serde serde_json syn thiserror tokio tracing".split()
)
_KEYWORDS = ("Self", "self", "super", "crate")


class Recorder:
    def __init__(self, types: Types, at: Position, code: bytes) -> None:
        self._types, self._items, self._at, self._code = types, types.items, at, code
        self._lines = Lines(code)
        self._sites: dict[tuple[int, SiteKind, str], Site] = {}
        package = types.modules.package(at.frame.scope[0])
        self._crates = _ALWAYS_THERE.union(*(each.dependencies for each in (package, *types.project.layout.values())))

    def taken(self) -> list[Site]:
        """The sites since the last call."""
        sites = [self._sites[key] for key in sorted(self._sites)]
        self._sites.clear()
        for site in sites:
            if site.verdict.outcome == "external" and site.verdict.targets:
                crate = site.verdict.targets[0].partition("::")[0]
                if crate not in self._crates and crate not in _WIDELY_USED:
                    site.verdict = unaccounted(site.verdict.targets[0])
        return sites

    def at_offset(self, kind: SiteKind, offset: int, name: str, verdict: Verdict) -> Site:
        frame, in_macro_rule = self._at.frame, self._at.in_macro_rule
        site = Site(kind, *self._lines.position(offset), name, frame.source, verdict)
        # The server is silent in a macro's rule and in code that is not compiled, which would look like blindness.
        site.ask = not (in_macro_rule or name in _KEYWORDS or self._types.modules.unmet(frame.scope))
        if in_macro_rule and verdict.outcome in ("resolved", "external"):
            site.verdict = Verdict(verdict.outcome, "macro-body", verdict.targets)
        # In a macro's rule, `_name` stands for `$name`, which names nothing yet.
        if name and self._code[offset : offset + 1] != b"$":
            self._sites[offset, kind, verdict.targets[0] if kind == "dispatch" else ""] = site
        return site

    def record(self, kind: SiteKind, node: Node, verdict: Verdict) -> Site:
        return self.at_offset(kind, node.start_byte + self._at.shift, word(node), verdict)

    def found(self, kind: SiteKind, node: Node, found: Found | None) -> Site:
        """Calls also get a `dispatch` site for each definition that another configuration compiles."""
        if found and found.others and self._is_for_another_build(found):
            # This code is for another configuration, so the one that is assumed says nothing.
            own = {self._items.name_of(each): 1.0 for each in (found.target, *found.others) if in_project(each)}
            return self.record(kind, node, ranked("several-configurations", own, len(found.others) + 1 - len(own)))
        for other in found.others if found and kind == "call" else ():
            if in_project(other):
                self.record("dispatch", node, resolved("other-configuration", self._items.name_of(other)))
        return self.record(kind, node, self.verdict(found) if found else self.undefined(word(node)))

    def _is_for_another_build(self, found: Found) -> bool:
        """Code that only waits for a feature of which the definitions say nothing sees the usual one."""
        unmet = self._types.modules.unmet(self._at.frame.scope)
        stated = [self._items[each].condition for each in (found.target, *found.others) if not isinstance(each, str)]
        features = re.findall(r'feature\s*=\s*("[^"]*")', unmet)
        unrelated = features and all(each and not any(feature in each for feature in features) for each in stated)
        return bool(unmet) and not unrelated

    def verdict(self, found: Found) -> Verdict:
        target, evidence = found.target, found.evidence
        if in_project(target):
            return resolved(evidence, self._items.name_of(target))
        kept = evidence in ("builtin", "outside-glob", "conditional-definition")
        return external(evidence if kept else "outside-import", self._items.name_of(target))

    def undefined(self, name: str) -> Verdict:
        """For a name that nothing in the project defines. Of several globs, none is known to be its source."""
        globs = self._types.names.outside_globs(self._at.frame.scope)
        if not globs:
            return unresolved("undefined-name")
        lost = [each for each in globs if each.partition("::")[0] not in self._crates]
        sources = lost[:1] or [each for each in globs if not each.startswith("std::")] or globs
        return external("outside-glob", f"{sources[0]}::{name}" if len(sources) == 1 else None)
