import pytest

import edgewise
from support import write


class Project:
    """A small application, indexed."""

    def __init__(self, root, files):
        self.root = write(root, files)
        self.graph = edgewise.open(root)
        self.summary = self.graph.index()

    def routes(self, least=0.5):
        """Each as `METHOD pattern handler`, with a handler's path left off."""
        rows = self.graph.sql(f"SELECT method, pattern, handler FROM routes WHERE confidence >= {least}")
        return {f"{method} {pattern} {(handler or '-').rpartition('::')[2]}" for method, pattern, handler in rows}

    def edges(self, evidence, kind="dispatch"):
        """Each as `file:line target`."""
        where = f"evidence = '{evidence}' AND kind = '{kind}' AND target_path IS NOT NULL"
        rows = self.graph.sql(f"SELECT path, line, target FROM edges WHERE {where}")
        return {f"{path.rpartition('/')[2]}:{line} {target.rpartition('::')[2]}" for path, line, target in rows}


@pytest.fixture
def project(tmp_path):
    made = []

    def make(files):
        made.append(Project(tmp_path / str(len(made)), files))
        return made[-1]

    yield make
    for each in made:
        each.graph.close()
