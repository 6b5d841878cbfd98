"""Where a file mentions a definition whose meaning may have changed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from edgewise.binding.sites import Site
from edgewise.resolution.outline import Outline, words_of
from edgewise.store.records import Answers, Place, Version, local_name, name_of
from edgewise.syntax.facts import Definition

FUNCTIONS = ("function", "method")

_BEFORE_A_MEMBER, _AFTER_A_MEMBER = b".>:\"'`&#$", b"(<"
# What stands on a line before a word in a comment's prose. A type in a doc comment comes after a `{`.
_PROSE = re.compile(rb"""\s*(?:/\*|\*\s)(?:[^{*]|\*(?!/))*|[^"'`]*//[^{]*""")


class Lead(NamedTuple):
    """A name to follow, and whether it is a member's.

    `only` are the member's local names, if a site that is known to mean a namesake is not affected.
    """

    word: str
    member: Literal["", "method", "field"] = ""
    only: frozenset[str] = frozenset()


def lead_to(definition: Definition, ids: Iterable[str] = ()) -> Lead:
    word = b" ".join(words_of(definition.name.encode())).decode()
    if definition.kind not in ("method", "field"):
        return Lead(word)
    is_method = definition.kind == "method" and "property" not in definition.traits
    return Lead(word, "method" if is_method else "field", frozenset(map(local_name, ids)))


class File:
    """A file as it is now, with the answers that were current before the edit."""

    def __init__(self, path: str, version: Version, answers: Answers) -> None:
        self.path = path
        self.version = version
        self.answers = answers
        self._sites = [site for site in version.bound.sites if site.kind not in ("dispatch", "overrides")]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.version)

    @cached_property
    def import_lines(self) -> set[int]:
        return {site.line for site in self._sites if site.kind == "import"}

    def sites_meaning(self, leads: Mapping[str, list[Lead]]) -> Iterator[tuple[Site, str]]:
        """The sites that have a lead's name or are bound to it under another, each with that name."""
        for word in leads.keys() & self._by_name.keys():
            for site in self._by_name[word]:
                if any(self._may_mean(site, lead) for lead in leads[word]):
                    yield site, word

    @cached_property
    def _by_name(self) -> dict[str, list[Site]]:
        sites: dict[str, list[Site]] = {}
        for site in self._sites:
            sites.setdefault(site.name, []).append(site)
            answer = self.answers.get((site.line, site.column))
            bound_to = site.verdict.targets if site.verdict.outcome == "resolved" else ()
            for target in (*bound_to, *answer.targets) if answer else bound_to:
                if not target.endswith((f".{site.name}", f":{site.name}")):
                    sites.setdefault(name_of(target), []).append(site)
            if not site.name.isidentifier():
                sites.setdefault(b" ".join(words_of(site.name.encode())).decode(), []).append(site)
        return sites

    def _may_mean(self, site: Site, lead: Lead) -> bool:
        """Whether the server may take a site for the lead's definition."""
        answer, verdict = self.answers.get((site.line, site.column)), site.verdict
        if lead.member and answer and answer.spared:
            return False
        if not lead.only:
            return True
        if answer and answer.is_empty:
            return False
        if not answer and (verdict.doubts or verdict.outcome in ("ambiguous", "unresolved")):
            return True
        targets = answer.targets if answer else verdict.targets if verdict.in_project else ()
        if not targets:
            # A field may hand on what is a library's, and a method's value may be kept in a variable.
            return lead.member == "field" or bool(answer and answer.value)
        return any(name_of(target) != lead.word or local_name(target) in lead.only for target in targets)

    def other_mentions(self, leads: Mapping[str, list[Lead]]) -> Iterator[tuple[int, str]]:
        """The offsets of the leads' names where no site stands, as in a macro or a computed type."""
        outline, data = self.outline, self.version.data
        for word in leads.keys() & outline.words:
            is_member = all(lead.member for lead in leads[word])
            for offset in outline.occurrences(word):
                line, column = outline.place(offset)
                if (line, column) in self._explained or _PROSE.fullmatch(data, outline.offset(line, 1), offset):
                    continue
                end, head = offset + len(word.encode()), outline.part_at(line).head
                before, after = data[offset - 1 : offset] or b" ", data[end : end + 1] or b" "
                is_in_macro = head is not None and head.kind == "macro"
                if not is_member or is_in_macro or before in _BEFORE_A_MEMBER or after in _AFTER_A_MEMBER:
                    yield offset, word

    @cached_property
    def _explained(self) -> set[Place]:
        """The places of sites, and those where a function gets its name."""
        functions = (each for each in self.version.definitions if each.kind in FUNCTIONS)
        names = {place for each in functions for place in ((each.line, each.column), *each.also)}
        return names | {(site.line, site.column) for site in self._sites}
