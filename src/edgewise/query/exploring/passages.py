"""Fits the source of the best symbols into a budget."""

from collections import defaultdict
from collections.abc import Sequence

from edgewise.query.exploring.ranking import Candidate, Ranking
from edgewise.query.hierarchy import TYPES
from edgewise.query.reading.records import Excerpt
from edgewise.query.sources import Sources

_LONGEST_LINE = 200
_HEAD_LINES = 4
_CONTEXT_LINES = 2
_GAP_CHARACTERS = 18


class Cutter:
    """For one answer, in which no line is shown twice."""

    def __init__(self, ranking: Ranking, sources: Sources) -> None:
        self._ranking = ranking
        self._sources = sources
        self._shown: dict[str, set[int]] = defaultdict(set)

    def is_shown(self, candidate: Candidate) -> bool:
        return candidate.start_line in self._shown[candidate.path]

    def cut(self, candidate: Candidate, allowance: int, most: int) -> list[Excerpt]:
        """All of a symbol if it fits in `most`, or else its head and the lines around the question's words."""
        lines = self._sources.lines(candidate.path)
        if lines is None:
            return []
        shown = self._shown[candidate.path]
        numbers = [n for n in range(candidate.start_line, min(candidate.end_line, len(lines)) + 1) if n not in shown]
        margin = min(
            (len(lines[n - 1]) - len(lines[n - 1].lstrip()) for n in numbers if lines[n - 1].strip()), default=0
        )
        texts = {n: lines[n - 1][margin : margin + _LONGEST_LINE].rstrip() for n in numbers}
        if sum(len(text) + 1 for text in texts.values()) > most:
            numbers = self._choose(candidate, texts, allowance)
        shown.update(numbers)
        return [Excerpt(run[0], "\n".join(texts[n] for n in run)) for run in _runs(numbers)]

    def _choose(self, candidate: Candidate, texts: dict[int, str], allowance: int) -> list[int]:
        first = candidate.start_line
        weights = {n: weight for n in texts if (weight := self._weight(candidate.path, n))}
        windows = [range(first, max(first + _HEAD_LINES, candidate.line + 2))]
        windows += [
            range(n - _CONTEXT_LINES, n + _CONTEXT_LINES + 1) for n in sorted(weights, key=lambda n: -weights[n])
        ]
        if candidate.kind in TYPES:
            # Its methods compete for their own places.
            windows = [windows[0], range(first, first + 3 * _HEAD_LINES)]
        else:
            windows += [range(n, n + _HEAD_LINES) for n in range(first, candidate.end_line + 1, _HEAD_LINES)]
        chosen: set[int] = set()
        for window in windows:
            new = [n for n in window if n in texts and n not in chosen]
            is_apart = window.start - 1 not in chosen and window.start not in chosen
            cost = sum(len(texts[n]) + 1 for n in new) + (_GAP_CHARACTERS if is_apart else 0)
            if new and (cost <= allowance or not chosen):
                chosen.update(new)
                allowance -= cost
            elif new and len(window) == _HEAD_LINES:
                break
        return sorted(chosen)

    def _weight(self, path: str, line: int) -> float:
        text = self._ranking.text(path)
        start, end = text.span(line, line)
        return sum(rarity for term, rarity in self._ranking.rarity.items() if text.count(term.encode(), start, end - 1))


def _runs(numbers: Sequence[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs
