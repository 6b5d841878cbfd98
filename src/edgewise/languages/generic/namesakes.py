"""All the definitions of one name, arranged so that a site never has to look through them all."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice

from edgewise.binding.namesakes import MOST_EXAMINED
from edgewise.languages.generic.shapes import Entry, instance_container, plain


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def type_name(entry: Entry) -> str:
    """The name that a receiver of this member may be called after: its type's, or its file's."""
    if entry.container.endswith("/") or not entry.container:
        return entry.extends or entry.path.rpartition("/")[2].partition(".")[0]
    return plain(entry.extends or instance_container(entry.container).rpartition(".")[2])


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


class Namesakes:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    @cached_property
    def by_container(self) -> dict[str, "Namesakes"]:
        groups = defaultdict(list)
        for entry in self.entries:
            groups[entry.container].append(entry)
        return {container: Namesakes(entries) for container, entries in groups.items()}

    @cached_property
    def _by_clue(self) -> dict[tuple[str, str], list[Entry]]:
        groups = defaultdict(list)
        for entry in self.entries:
            for clue in (("file", entry.path), ("folder", folder_of(entry.path)), ("type", _letters(type_name(entry)))):
                groups[clue].append(entry)
        return groups

    def near(self, path: str, imported: Iterable[str], label: str = "") -> list[Entry]:
        """All of them if they are few; otherwise some, starting with the near ones and those named like `label`."""
        if len(self.entries) <= MOST_EXAMINED:
            return self.entries
        clues = [("file", path), ("type", _letters(label)), *(("file", file) for file in imported)]
        groups = (self._by_clue.get(clue, ()) for clue in (*clues, ("folder", folder_of(path))))
        return list(dict.fromkeys(islice(chain(*groups, self.entries), MOST_EXAMINED)))
