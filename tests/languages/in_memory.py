"""Layer 1 without workers or a database, for tests that look at sites or count lookups."""

from collections import defaultdict
from pathlib import Path

from edgewise.binding.project import Project
from edgewise.languages.catalog import implementation
from edgewise.store.records import pack, unpack
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source


class _Shelf:
    def __init__(self, facts):
        self._facts = facts
        self._postings = defaultdict(list)
        for path in sorted(facts):
            for key, value in facts[path].postings.items():
                self._postings[key].append((path, value))

    def interface(self, path):
        return self._facts[path].interface

    def postings(self, key, kind):
        return self._postings[key]


def bound(family, files):
    """Each file's binding, and the number of lookups that all of them made."""
    language = implementation(family)
    facts = {path: language.extract(Source(path, text.encode())) for path, text in files.items()}
    project = Project(language.layout(ProjectFiles(Path(), sorted(files), [])), files, _Shelf(facts))
    binder, found, total = language.binder(project), {}, 0
    for path in files:
        lookups = project.begin_file()
        found[path] = binder.bind(path, unpack(pack(facts[path].body), language.body_type))
        total += len(lookups)
    return found, total
