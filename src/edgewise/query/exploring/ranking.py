"""Which symbols a question is about.

Files are ranked by their words, as BM25 does. The symbols of the best files, and those whose names hold a term, are
then ranked by their names, owners, paths and source. Last, each of the best passes some of its score to its callers
and callees. Nothing is indexed beforehand: the text is counted in as it is.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from edgewise.languages.reflection import finds, other_files
from edgewise.model import LIKELY
from edgewise.query.exploring.terms import Question, Searched, matches
from edgewise.query.hierarchy import TYPES, VALUES
from edgewise.query.reader import Reader, Table
from edgewise.query.reading.finding import words_of
from edgewise.query.texts import code_texts
from edgewise.store.database import quoted

_MOST_FILES_COUNTED = 20_000  # beyond this, only the files in which a name matches
_MOST_KEPT_TERMS = 100
_BEST_FILES = 25
_MOST_BY_NAME = 150
_SEEDS = 20
_HEAD_BYTES = 600

_NAME_WEIGHT, _OWNER_WEIGHT, _PATH_WEIGHT = 3.0, 1.0, 1.0
_USUAL_BYTES = 700
_FILE_SHARE = 0.35
_NEIGHBOUR_SHARE = 0.3
_KIND_WEIGHTS = {**dict.fromkeys(TYPES, 0.55), **dict.fromkeys(VALUES, 0.4)}


class Candidate(NamedTuple):
    id: str
    name: str
    kind: str
    path: str
    start_line: int
    line: int
    end_line: int
    parent: str
    test: bool


class Ranked(NamedTuple):
    """`minor` are tests and generated code, which come last whatever their score."""

    minor: bool
    score: float
    candidate: Candidate


class Call(NamedTuple):
    source: str
    target: str
    kind: str
    confidence: float
    outcome: str


CALLS = Table(Call._fields, "edge_rows")
_CANDIDATES = Table(Candidate._fields, "symbol_rows")


class Ranking:
    """For one question. `scope` is a condition on `path`."""

    def __init__(self, reader: Reader, question: Question, scope: str) -> None:
        self._reader = reader
        self._question = question
        self._terms = {term: term.encode() for term in question.terms}
        self._held_in: dict[str, set[str]] = {}
        self._files: dict[str, bool] = reader.kept(_files, scope)
        named = self._by_name(scope)
        counted = self._files if len(self._files) <= _MOST_FILES_COUNTED else {each.path for each in named}
        self._known_counts = {term: reader.kept(_recent_counts)(term) for term in self._terms}
        self._counts = {path: self._count_in(path) for path in counted}
        self.rarity = {term: self._rarity(term) for term in self._terms}
        self._file_scores = self._score_files()
        self._named = named

    def rank(self, given: Mapping[str, float]) -> list[Ranked]:
        """`given` are the symbols that the question names outright, each with its share of the best score."""
        best_files = sorted(self._file_scores, key=lambda path: (self._is_minor(path), -self._file_scores[path], path))
        by_name = sorted(self._named, key=lambda each: (-self._name_score(each), each.id))[:_MOST_BY_NAME]
        pool = {each.id: each for each in (*self._look_up("path", best_files[:_BEST_FILES]), *by_name)}
        pool |= {each.id: each for each in self._look_up("id", given)}
        scores = {each.id: self._score(each) for each in pool.values()}
        top = max([1.0, *(scores[each.id] for each in pool.values() if not each.test)])
        for identifier, share in given.items():
            if identifier in scores:
                scores[identifier] += top * share
        bonuses = self._from_neighbours(pool, scores)
        for each in self._look_up("id", bonuses.keys() - pool.keys()):
            pool[each.id], scores[each.id] = each, self._score(each)
        ranked = []
        for each in pool.values():
            score = scores[each.id] + bonuses.get(each.id, 0) * _KIND_WEIGHTS.get(each.kind, 1)
            is_minor = (each.test or self._is_minor(each.path)) and given.get(each.id, 0) < 1
            if score > 0:
                ranked.append(Ranked(is_minor, score, each))
        return sorted(ranked, key=lambda each: (each.minor, -each.score, each.candidate.id))

    def text(self, path: str) -> Searched:
        kept = self._reader.kept(_searched)
        if path not in kept:
            if len(kept) > _MOST_FILES_COUNTED:
                kept.clear()
            kept[path] = Searched(code_texts(self._reader).data(path))
        return kept[path]

    def _by_name(self, scope: str) -> list[Candidate]:
        held = " OR ".join(f"contains(lower(name), {quoted(term)})" for term in self._terms) or "false"
        columns = ", ".join(Candidate._fields)
        query = f"SELECT {columns} FROM symbol_rows WHERE ({held}) AND kind != 'module' AND NOT test AND {scope}"
        return [Candidate(*row) for row in self._reader.rows(query)]

    def _look_up(self, column: str, keys: Iterable[str]) -> list[Candidate]:
        found = map(Candidate._make, self._reader.lookup(_CANDIDATES, column, keys))
        return [each for each in found if each.kind != "module" and each.path in self._files]

    def _count_in(self, path: str) -> dict[str, int]:
        for term, known in self._known_counts.items():
            if path not in known:
                known[path] = self.text(path).count(self._terms[term])
        return {term: known[path] for term, known in self._known_counts.items() if known[path]}

    def _rarity(self, term: str) -> float:
        holding = sum(term in counts for counts in self._counts.values())
        return math.log(1 + (len(self._files) - holding + 0.5) / (holding + 0.5))

    def _score_files(self) -> dict[str, float]:
        usual = sum(len(self.text(path).data) for path in self._counts) / max(1, len(self._counts)) or 1
        scores = {}
        for path, counts in self._counts.items():
            if counts:
                length = 0.25 + 0.75 * len(self.text(path).data) / usual
                in_path = self._held(path)
                weights = {term: counts.get(term, 0) / length + 4 * (term in in_path) for term in self._terms}
                scores[path] = sum(self.rarity[term] * _saturated(weight) for term, weight in weights.items())
        return scores

    def _held(self, name: str) -> set[str]:
        """The terms among the words of a name or a path."""
        if name not in self._held_in:
            lowered = name.lower()
            possible = [term for term in self._terms if term in lowered]
            words = words_of(name) if possible else ()
            self._held_in[name] = {term for term in possible if any(matches(term, word) for word in words)}
        return self._held_in[name]

    def _name_score(self, candidate: Candidate) -> float:
        """How much of the question a name holds, and how little else."""
        words = words_of(candidate.name)
        held = self._held(candidate.name)
        return sum(self.rarity[term] for term in held) * math.sqrt(min(1, len(held) / max(1, len(words))))

    def _score(self, candidate: Candidate) -> float:
        text = self.text(candidate.path)
        start, end = text.span(candidate.start_line, candidate.end_line)
        length = 0.4 + 0.6 * (end - start) / _USUAL_BYTES
        in_name = self._held(candidate.name)
        in_owner = self._held(candidate.parent.partition("::")[2])
        in_path = self._held(candidate.path)
        in_file = self._counts.get(candidate.path, self._terms)
        score = 0.0
        for term, spelled in self._terms.items():
            weight = text.count(spelled, start, end) / length if term in in_file else 0
            weight += _NAME_WEIGHT * (term in in_name) + _OWNER_WEIGHT * (term in in_owner)
            score += self.rarity[term] * _saturated(weight + _PATH_WEIGHT * (term in in_path))
        if not score:
            return 0
        score += 0.5 * self._name_score(candidate) + _FILE_SHARE * self._file_scores.get(candidate.path, 0)
        if any(phrase in candidate.name.lower().replace("_", "") for phrase in self._question.phrases):
            score *= 1.15
        # A line or two tell little of how anything works.
        substance = min(1, 0.6 + 0.08 * (candidate.end_line - candidate.start_line))
        return score * _KIND_WEIGHTS.get(candidate.kind, 1) * substance

    def _from_neighbours(self, pool: Mapping[str, Candidate], scores: Mapping[str, float]) -> dict[str, float]:
        """A symbol with many neighbours passes less to each."""
        seeds = sorted((each for each in scores if scores[each] > 0), key=lambda each: (pool[each].test, -scores[each]))
        seeds = seeds[:_SEEDS]
        passed: dict[str, list[float]] = defaultdict(list)
        for column in ("source", "target"):
            neighbours = defaultdict(set)
            for call in likely_calls(self._reader, column, seeds):
                seed, other = (call.source, call.target) if column == "source" else (call.target, call.source)
                if other != seed and not self._files.get(other.partition("::")[0], True):
                    neighbours[seed].add(other)
            for seed, others in neighbours.items():
                for other in others if len(others) <= 40 else ():
                    passed[other].append(_NEIGHBOUR_SHARE * scores[seed] / math.sqrt(max(1, len(others) / 3)))
        return {other: max(own) + 0.3 * min(sum(own) - max(own), max(own)) for other, own in passed.items()}

    def _is_minor(self, path: str) -> bool:
        return self._files[path] or self._reader.kept(_is_generated, path)


def likely_calls(reader: Reader, column: str, ids: Iterable[str]) -> list[Call]:
    """The edges by which one function runs another, or hands it on."""
    calls = map(Call._make, reader.lookup(CALLS, column, ids))
    return [
        call
        for call in calls
        if call.kind in ("call", "dispatch", "reference", "overrides")
        and call.confidence >= LIKELY
        and call.outcome != "external"
    ]


def _saturated(weight: float) -> float:
    return 2.2 * weight / (1.2 + weight)


def _files(reader: Reader, scope: str) -> dict[str, bool]:
    """Whether each file is one of tests."""
    return dict(reader.rows(f"SELECT path, test FROM symbol_rows WHERE id = path AND {scope} ORDER BY 1"))


def _searched(_: Reader) -> dict[str, Searched]:
    return {}


def _recent_counts(_: Reader) -> Callable[[str], dict[str, int]]:
    """For a term, its counts in the files so far. Successive questions share many of their words."""
    return lru_cache(maxsize=_MOST_KEPT_TERMS)(lambda _: {})


def _is_generated(reader: Reader, path: str) -> bool:
    head = code_texts(reader).data(path)[:_HEAD_BYTES].decode("utf-8", "replace")
    return finds(other_files().generated_paths, path) or finds(other_files().generated_heads, head)
