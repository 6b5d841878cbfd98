"""Measures `index`, `resolve` and codegraph on the `report` corpora, and prints the tables as Markdown.

    python benchmarks/accuracy.py [NAME | LANGUAGE ...] [--no-peer] [--cached] [--write]

Each corpus's result is kept in the benchmarks' cache. `--cached` measures nothing and shows what is kept. `--write`
puts the kept results of all corpora into docs/accuracy.md, so one language can be measured again by itself.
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

from edgewise.accuracy.layout import Table, figure, run_table
from edgewise.accuracy.markdown import markdown_table
from edgewise.accuracy.measuring import measure
from edgewise.accuracy.report import Accuracy, Reliability, RunScore, Score
from edgewise.accuracy.scoring import judge, reliability
from edgewise.accuracy.sources import Sources
from edgewise.model import LIKELY

_PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
_BETWEEN_MARKERS = re.compile(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)")
_LARGE_TENTH = 100


class Result(Struct):
    """`calibration` is of the calls alone, for each layer. `pairs` is by tool."""

    report: Accuracy
    calibration: list[Reliability]
    pairs: dict[str, Score]
    run: RunScore | None = None

    def score(self, layer: int, kind: str = "call", by: str = "all") -> Score | None:
        return next((s for s in self.report.results if (s.layer, s.kind, s.by) == (layer, kind, by)), None)


def measured(corpus: Corpus, with_peer: bool) -> Result:
    truth = corpus.truth()
    with tempfile.TemporaryDirectory() as index:
        claims = corpus.claims(Path(index), 2)
        with corpus.opened(Path(index)) as graph:
            run = graph.accuracy(truth=corpus.trace_file()).run if corpus.run else None
    calls = {layer: [c for c in made if c.kind == "call" and c.target_path] for layer, made in claims.layers.items()}
    scorer = Pairs(truth.sites, claims)
    pairs = {
        tool: scorer.score(claim for claim in calls[layer] if claim.confidence >= LIKELY)
        for layer, tool in ((1, "index"), (2, "resolve"))
    }
    if with_peer:
        pairs["codegraph"] = scorer.score(map(scorer.of_codegraph, codegraph.calls(corpus)))
    calibration = [reliability(layer, judge(made, truth.sites)) for layer, made in calls.items()]
    return Result(measure(Sources(corpus.root()), claims, truth, LIKELY, 0), calibration, pairs, run)


def result_file(corpus: Corpus) -> Path:
    return CACHE / "results" / f"{corpus.key}.json"


def cell(score: Score | None) -> str:
    return f"{figure(score.precision)} / {figure(score.recall)}" if score else "-"


def overstatement(calibration: Reliability) -> float:
    return max([0.0, *(t.confidence - t.precision for t in calibration.tenths if t.edges >= _LARGE_TENTH)])


def tables(results: list[tuple[Corpus, Result]]) -> Iterator[Table]:
    by_site, by_pair, other_kinds, calibration = [], [], [], []
    for corpus, result in results:
        name, report = corpus.name, result.report
        calls = [cell(result.score(layer, by=by)) for by in ("all", "hard") for layer in (1, 2)]
        judged = f"{report.judged:,} of {report.judged + report.unjudged:,}"
        by_site.append((f"{name} {corpus.version}", corpus.language, report.oracle, judged, *calls))
        by_pair.append((name, *(cell(result.pairs.get(tool)) for tool in ("index", "resolve", "codegraph"))))
        kinds = [cell(result.score(2, kind)) for kind in ("type_ref", "inherits", "overrides")]
        other_kinds += [(name, *kinds)] if set(kinds) != {"-"} else []
        sure = [score and score.precision for score in (result.score(layer, by="sure") for layer in (1, 2))]
        figures = [each.error for each in result.calibration], map(overstatement, result.calibration), sure
        calibration.append((name, *(", ".join(map(figure, pair)) for pair in figures)))
    heading = "corpus", "language", "oracle", "calls judged", "index", "resolve", "index, hard", "resolve, hard"
    yield Table("Calls by site (precision / recall)", heading, by_site, labels=3)
    heading = "corpus", "index", "resolve", f"codegraph {codegraph.VERSION}"
    yield Table("Calls by pair, beside codegraph (precision / recall)", heading, by_pair, labels=1)
    heading = "corpus", "type references", "inheritance", "overrides"
    yield Table("Other kinds, after resolve (precision / recall)", heading, other_kinds, labels=1)
    heading = "corpus", "expected error", "worst overstatement", "precision of sure edges"
    yield Table("Calibration of calls (index, resolve)", heading, calibration, labels=1)
    runs = [(corpus.name, *row) for corpus, result in results if result.run for row in run_table(result.run).rows]
    yield Table("Against the corpus's own tests, after resolve", ("corpus", "measure", "figure", "count"), runs)


def rendered(chosen: list[Corpus]) -> str:
    kept = [corpus for corpus in chosen if result_file(corpus).exists()]
    results = [(corpus, msgspec.json.decode(result_file(corpus).read_bytes(), type=Result)) for corpus in kept]
    return "".join(f"\n{markdown_table(table, level=3)}\n" for table in tables(results) if table.rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wanted", metavar="NAME | LANGUAGE", nargs="*")
    parser.add_argument("--no-peer", action="store_true", help="leave codegraph out")
    parser.add_argument("--cached", action="store_true", help="measure nothing")
    parser.add_argument("--write", action="store_true", help="update docs/accuracy.md")
    options = parser.parse_args()
    chosen = corpora(*options.wanted, role="report")
    for corpus in [] if options.cached else chosen:
        result_file(corpus).parent.mkdir(parents=True, exist_ok=True)
        result_file(corpus).write_bytes(msgspec.json.encode(measured(corpus, not options.no_peer)))
    print(rendered(chosen), end="")
    if options.write:
        _PAGE.write_text(_BETWEEN_MARKERS.sub(lambda _: rendered(corpora(role="report")), _PAGE.read_text()))


if __name__ == "__main__":
    main()
