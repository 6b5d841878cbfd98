"""The symbols that matter to a question, with their source, within a budget."""

from collections.abc import Sequence

from edgewise.errors import UsageError
from edgewise.query.exploring.connections import handlers_named, links_among, routes_reaching
from edgewise.query.exploring.passages import Cutter
from edgewise.query.exploring.ranking import Candidate, Ranked, Ranking, likely_calls
from edgewise.query.exploring.records import Exploration, Passage
from edgewise.query.exploring.terms import ROUTE, Question, parse_question
from edgewise.query.naming import last_name, symbols_named
from edgewise.query.reader import Reader
from edgewise.query.reading.records import Excerpt
from edgewise.query.sources import Sources

_SMALLEST_BUDGET = 500
_SOURCE_SHARE = 0.86  # the rest is for the links, the routes and the related symbols
_FIRST_SHARE = 0.2  # of the budget, for the best symbol
_LEAST_ALLOWANCE = 800
_OVERRUN = 1.4  # by which a symbol may pass its allowance, to be shown whole
_FAINTEST = 0.2  # of the best score
_HEADING_CHARACTERS = 35
_MOST_RELATED = 15
_MOST_NAMESAKES = 3


def explore(reader: Reader, text: str, scope: str, budget: int) -> Exploration:
    """`scope` is a condition on `path`."""
    if budget < _SMALLEST_BUDGET:
        raise UsageError(f"the budget must be {_SMALLEST_BUDGET} characters or more, not {budget}")
    text = " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())
    handlers = handlers_named(reader, ROUTE.findall(text))
    # The words of a route would bring in all its neighbours.
    question = parse_question(ROUTE.sub("", text) if handlers else text, has_subject=bool(handlers))
    if not question.terms and not question.names and not handlers:
        raise UsageError("give a question, a route or some names to explore")
    ranking, sources = Ranking(reader, question, scope), Sources(reader)
    ranked = _worth_showing(ranking.rank(_named(reader, question, handlers)))
    cut, rest = _fill(Cutter(ranking, sources), ranked, budget)
    related = [each.id for each in rest[:_MOST_RELATED]]
    symbols = {each.id: each for each in reader.symbols_by("id", [*(each.id for each in cut), *related])}
    passages = [Passage(symbols[each.id], each.start_line, tuple(excerpts)) for each, excerpts in cut.items()]
    ids = [each.id for each in cut]
    routes = routes_reaching(
        reader, [each.id for each in cut if each.kind in ("function", "method") or each.id in handlers]
    )
    return Exploration(
        **reader.common(passages, None, sources.warnings),
        links=tuple(links_among(reader, ids)),
        routes=tuple(routes),
        reached={route.handler or "": reached for route, reached in routes.items()},
        related=tuple(symbols[each] for each in related),
    )


def _named(reader: Reader, question: Question, handlers: Sequence[str]) -> dict[str, float]:
    """The symbols that the question names outright, and what a named route's handler calls, each with its weight."""
    weights: dict[str, float] = {}
    for name in question.names:
        found = symbols_named(reader, name) or symbols_named(reader, last_name(name))
        found = [each for each in found if not each.test] or found
        is_plain_word = name.isalpha() and name.islower() and len(question.terms) > 1
        for symbol in found if len(found) <= 4 * _MOST_NAMESAKES else ():
            weights[symbol.id] = 1.0 if len(found) <= _MOST_NAMESAKES and not is_plain_word else 0.3
    callers = list(handlers)
    for weight in (0.9, 0.6, 0.45) if handlers else ():
        callers = sorted({call.target for call in likely_calls(reader, "source", callers)} - weights.keys())
        weights |= dict.fromkeys(callers, weight)
    return weights | dict.fromkeys(handlers, 2.0)


def _worth_showing(ranked: Sequence[Ranked]) -> list[Ranked]:
    best = max((each.score for each in ranked if not each.minor), default=0)
    return [each for each in ranked if each.score >= _FAINTEST * best]


def _fill(
    cutter: Cutter, ranked: Sequence[Ranked], budget: int
) -> tuple[dict[Candidate, list[Excerpt]], list[Candidate]]:
    """The source of the first symbols, and the symbols for which there was no room."""
    cut: dict[Candidate, list[Excerpt]] = {}
    rest: list[Candidate] = []
    room = int(budget * _SOURCE_SHARE)
    for place, (is_minor, _, candidate) in enumerate(ranked):
        if cutter.is_shown(candidate):
            continue
        # With few symbols to show, each has more room.
        share = max(_FIRST_SHARE / (1 + len(cut) / 2), room / budget / (len(ranked) - place))
        heading = len(candidate.id) + _HEADING_CHARACTERS
        allowance = min(max(int(budget * share), _LEAST_ALLOWANCE), room - heading)
        has_room = allowance > 200 and not (is_minor and len(cut) > _MOST_NAMESAKES)
        excerpts = cutter.cut(candidate, allowance, min(int(allowance * _OVERRUN), room - heading)) if has_room else []
        if excerpts:
            cut[candidate] = excerpts
            room -= heading + sum(len(each.source) + 18 for each in excerpts)
        else:
            rest.append(candidate)
            if len(rest) >= _MOST_RELATED:
                break
    return cut, rest
