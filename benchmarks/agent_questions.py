"""Seeded structural questions about a corpus, with the compiler's answers.

The index gives only what any parser would: where the definitions and the sites are. No edge of it is used.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import edgewise
from edgewise.accuracy.oracles.base import TruthSite

COUNTS = {"callers": 10, "implementations": 6, "impact": 6, "hubs": 3}
HUBS = 5
_OWNERS = ("function", "method", "class", "interface", "enum")
_TYPES = ("class", "interface")
_DERIVES = ("inherits", "implements")


class Question(NamedTuple):
    """`wanted` are the ids of the right answer. Those `allowed` besides are neither right nor wrong."""

    kind: str
    subject: str
    wanted: set[str]
    allowed: set[str]

    def score(self, answer: set[str]) -> tuple[int, int, int]:
        """The right, the wrong and the missed. Of hubs that tie for the last place, any will do."""
        if self.kind == "hubs":
            right = min(HUBS, len(answer & self.allowed))
            return right, len(answer - self.allowed), HUBS - right
        return len(answer & self.wanted), len(answer - self.allowed - self.wanted), len(self.wanted - answer)


class Project:
    def __init__(self, graph: edgewise.Graph, sites: list[TruthSite]) -> None:
        self.root = graph.root
        self.symbols = {row[0]: edgewise.Symbol(*row) for row in graph.sql("SELECT * FROM symbols ORDER BY path, line")}
        self.paths = sorted({site.path for site in sites})
        self._owners, self._defined = {}, {}
        for symbol in self.symbols.values():
            self._defined[symbol.path, symbol.line, symbol.name] = symbol.id
            if symbol.kind in _OWNERS:
                self._owners |= {(symbol.path, line): symbol.id for line in range(symbol.line, symbol.end_line + 1)}
        places = graph.sql("""SELECT DISTINCT path, line, "column", name, source FROM edges WHERE kind != 'dispatch'""")
        sources = {row[:3]: row[4] for row in places}
        # A decorator stands above what it belongs to.
        self._owners |= {row[:2]: row[4] for row in places if row[:2] not in self._owners}
        self._users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._bases = defaultdict(set)
        for site in sites:
            source = sources.get((site.path, site.line, site.column)) or self.owner(site.path, site.line)
            for target in filter(None, (self._defined.get((t.path, t.line, t.name)) for t in site.targets)):
                self._users[target][site.kind].add(source)
                if site.kind == "overrides":
                    self._bases[source].add(target)
        judged = {(site.path, site.line, site.column) for site in sites}
        self._unjudged = defaultdict(set)
        for path, line, column, name, source in places:
            if (path, line, column) not in judged:
                self._unjudged[name].add(source)

    def owner(self, path: str, line: int) -> str:
        """The innermost function or type around a line, or else the file."""
        return self._owners.get((path, line), path)

    def generations(self, id: str) -> int:
        """How deep the subtypes of a type go."""
        return max((1 + self.generations(each) for each in self._subtypes(id)), default=0)

    def questions(self, seed: int) -> list[Question]:
        # Only edgewise can be asked about one of two definitions of a name in a file.
        kinds = {id: each.kind for id, each in self.symbols.items() if "#" not in id and f"{id}#2" not in self.symbols}
        functions = [id for id, kind in kinds.items() if kind in ("function", "method")]
        types = [id for id, kind in kinds.items() if kind in _TYPES]
        called = [id for id in functions if len(self._users[id]["call"]) >= 2]
        pools = {
            "callers": called,
            "implementations": [id for id in types if len(self._subtypes(id)) >= 2],
            "impact": [id for id in called if self._callers([id], 2) > self._callers([id], 1)],
            "hubs": [folder for folder in self._scopes() if len(self._hubs(folder)) >= HUBS],
        }
        chooser = random.Random(seed)
        return [
            self._question(kind, each) for kind, pool in pools.items() for each in chooser.sample(pool, COUNTS[kind])
        ]

    def _question(self, kind: str, subject: str) -> Question:
        if kind == "hubs":
            hubs = self._hubs(subject)
            least = sorted(hubs.values())[-HUBS]
            return Question(kind, subject, set(), {id for id, files in hubs.items() if files >= least})
        if kind == "implementations":
            return Question(kind, subject, self._subtypes(subject), {subject})
        steps = 2 if kind == "impact" else 1
        return Question(kind, subject, self._callers([subject], steps) - {subject}, self._may_depend(subject, steps))

    def _callers(self, ids: Iterable[str], steps: int) -> set[str]:
        found = {user for id in ids for user in self._users[id]["call"]}
        return found | self._callers(found, steps - 1) if steps > 1 else found

    def _subtypes(self, id: str) -> set[str]:
        direct = {user for kind in _DERIVES for user in self._users[id][kind]} - {id}
        return direct.union(*map(self._subtypes, direct))

    def _may_depend(self, subject: str, steps: int) -> set[str]:
        """Those that use it in any way, may reach it through a base, or name it where the compiler gave no answer."""
        reached = {subject}
        for _ in range(steps):
            stand_ins = [*reached]
            for id in stand_ins:
                stand_ins += [base for base in self._bases[id] if base not in stand_ins]
                if self.symbols[id].name in ("__init__", "__new__", "constructor"):
                    owner = self.symbols[id].parent
                    stand_ins += [each for each in (owner, *self._subtypes(owner)) if each not in stand_ins]
            for id in stand_ins:
                reached = reached.union(*self._users[id].values(), self._unjudged[self.symbols[id].name])
        return reached

    def _scopes(self) -> list[str]:
        return sorted({*self.paths, *(path.rpartition("/")[0] or "." for path in self.paths)})

    def _hubs(self, scope: str) -> dict[str, int]:
        """How many other files call each symbol, name it as a type or derive from it."""
        hubs = {}
        for id, users in list(self._users.items()):
            path = self.symbols[id].path
            if scope in (".", path) or path.startswith(f"{scope}/"):
                files = {user.partition("::")[0] for kind in ("call", "type_ref", "inherits") for user in users[kind]}
                hubs |= {id: len(files - {path})} if files - {path} else {}
        return hubs
