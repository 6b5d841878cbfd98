"""Measures `index`, `resolve` and codegraph on the `report` corpora, and prints the tables as Markdown.

    python benchmarks/accuracy.py [NAME | LANGUAGE ...] [--no-peer] [--all] [--cached] [--write]

Each corpus's result is kept in the benchmarks' cache. `--cached` measures nothing and shows what is kept. `--write`
puts the kept results of all corpora into docs/accuracy.md, so one language can be measured again by itself.
`--all` goes on to `resolve --all`, and counts the sure edges that this changes.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import codegraph
import msgspec
from corpora import CACHE, Corpus, corpora
from msgspec import Struct
from pairs import Pairs

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.layout import Table, figure, percent
from edgewise.accuracy.markdown import markdown_table
from edgewise.accuracy.measuring import measure
from edgewise.accuracy.report import Accuracy, Reliability, Score
from edgewise.accuracy.scoring import judge, place_of, reliability
from edgewise.accuracy.sources import Sources
from edgewise.model import LIKELY, SURE

_PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
_BETWEEN_MARKERS = re.compile(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)")
_LARGE_TENTH = 100
_MOST_SHOWN = 20


class Agreement(Struct):
    """Of the `sure` edges of `resolve`, those that `resolve --all` lacks are `changed`."""

    sure: int
    changed: list[Claim]


class Result(Struct):
    """For each layer, `calibration` is of the calls and `accesses` of the reads and writes. `pairs` is by tool."""

    report: Accuracy
    calibration: list[Reliability]
    pairs: dict[str, Score]
    accesses: list[Reliability] = []
    agreement: Agreement | None = None

    def score(self, layer: int, kind: str = "call", by: str = "all") -> Score | None:
        return next((s for s in self.report.results if (s.layer, s.kind, s.by) == (layer, kind, by)), None)


def measured(corpus: Corpus, with_peer: bool, with_all: bool) -> Result:
    truth = corpus.truth()
    with tempfile.TemporaryDirectory() as index:
        claims = corpus.claims(Path(index), 2)
        everything = corpus.claims(Path(index), 2, all=True) if with_all else None

    def calibration(*kinds: str) -> list[Reliability]:
        return [
            reliability(layer, judge((claim for claim in made if claim.kind in kinds), truth.sites))
            for layer, made in claims.layers.items()
        ]

    scorer = Pairs(truth.sites, claims)
    pairs = {
        tool: scorer.score(
            c for c in claims.layers[layer] if c.kind == "call" and c.target_path and c.confidence >= LIKELY
        )
        for layer, tool in ((1, "index"), (2, "resolve"))
    }
    if with_peer:
        pairs["codegraph"] = scorer.score(map(scorer.of_codegraph, codegraph.calls(corpus)))
    return Result(
        measure(Sources(corpus.root()), claims, truth, LIKELY, 0),
        calibration("call"),
        pairs,
        calibration("read", "write"),
        everything and agreement(claims.layers[2], everything.layers[2]),
    )


def agreement(claims: list[Claim], everything: list[Claim]) -> Agreement:
    """An edge to a library stays as it is unless it gets a target in the project."""
    kept = {(place_of(claim), claim.target_path, claim.target_line) for claim in everything}
    sure = [claim for claim in claims if claim.confidence >= SURE]
    return Agreement(len(sure), [c for c in sure if (place_of(c), c.target_path, c.target_line) not in kept])


def result_file(corpus: Corpus) -> Path:
    return CACHE / "results" / f"{corpus.key}.json"


def cell(score: Score | None) -> str:
    return f"{figure(score.precision)} / {figure(score.recall)}" if score else "-"


def overstatement(calibration: Reliability) -> float:
    return max([0.0, *(t.confidence - t.precision for t in calibration.tenths if t.edges >= _LARGE_TENTH)])


def tables(results: list[tuple[Corpus, Result]]) -> Iterator[Table]:
    by_site, by_pair, accesses, other_kinds, calibration = [], [], [], [], []
    for corpus, result in results:
        name, report = corpus.name, result.report
        calls = [cell(result.score(layer, by=by)) for by in ("all", "hard") for layer in (1, 2)]
        judged = f"{percent(report.judged_share)} of {report.judged + report.unjudged:,}"
        by_site.append((f"{name} {corpus.version}", corpus.language, report.oracle, judged, *calls))
        by_pair.append((name, *(cell(result.pairs.get(tool)) for tool in ("index", "resolve", "codegraph"))))
        if result.score(2, "read"):
            cells = [cell(result.score(layer, kind)) for kind in ("read", "write") for layer in (1, 2)]
            accesses.append((name, *cells, ", ".join(figure(each.error) for each in result.accesses)))
        kinds = [cell(result.score(2, kind)) for kind in ("type_ref", "inherits", "overrides")]
        other_kinds += [(name, *kinds)] if set(kinds) != {"-"} else []
        sure = [score and score.precision for score in (result.score(layer, by="sure") for layer in (1, 2))]
        figures = [each.error for each in result.calibration], map(overstatement, result.calibration), sure
        changed = f"{len(result.agreement.changed):,} of {result.agreement.sure:,}" if result.agreement else "-"
        calibration.append((name, *(", ".join(map(figure, pair)) for pair in figures), changed))
    heading = "corpus", "language", "oracle", "calls judged", "index", "resolve", "index, hard", "resolve, hard"
    yield Table("Calls by site (precision / recall)", heading, by_site, labels=3)
    heading = "corpus", "index", "resolve", f"codegraph {codegraph.VERSION}"
    yield Table("Calls by pair, beside codegraph (precision / recall)", heading, by_pair, labels=1)
    heading = "corpus", "reads, index", "reads, resolve", "writes, index", "writes, resolve", "expected error"
    yield Table("Reads and writes (precision / recall)", heading, accesses, labels=1)
    heading = "corpus", "type references", "inheritance", "overrides"
    yield Table("Other kinds, after resolve (precision / recall)", heading, other_kinds, labels=1)
    heading = "corpus", "expected error", "worst overstatement", "precision of sure edges", "changed by --all"
    yield Table("Calibration of calls (index, resolve)", heading, calibration, labels=1)


def rendered(chosen: list[Corpus]) -> str:
    kept = [corpus for corpus in chosen if result_file(corpus).exists()]
    results = [(corpus, msgspec.json.decode(result_file(corpus).read_bytes(), type=Result)) for corpus in kept]
    return "".join(f"\n{markdown_table(table, level=3)}\n" for table in tables(results) if table.rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wanted", metavar="NAME | LANGUAGE", nargs="*")
    parser.add_argument("--no-peer", action="store_true", help="leave codegraph out")
    parser.add_argument("--all", action="store_true", help="compare with `resolve --all`")
    parser.add_argument("--cached", action="store_true", help="measure nothing")
    parser.add_argument("--write", action="store_true", help="update docs/accuracy.md")
    options = parser.parse_args()
    chosen = corpora(*options.wanted, role="report")
    for corpus in [] if options.cached else chosen:
        result = measured(corpus, not options.no_peer, options.all)
        result_file(corpus).parent.mkdir(parents=True, exist_ok=True)
        result_file(corpus).write_bytes(msgspec.json.encode(result))
        for claim in result.agreement.changed[:_MOST_SHOWN] if result.agreement else ():
            print(
                f"{corpus.name}: --all changes {claim.path}:{claim.line}, {claim.kind} {claim.name} ({claim.evidence})"
            )
    print(rendered(chosen), end="")
    if options.write:
        _PAGE.write_text(_BETWEEN_MARKERS.sub(lambda _: rendered(corpora(role="report")), _PAGE.read_text()))


if __name__ == "__main__":
    main()
