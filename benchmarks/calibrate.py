"""Measures each evidence rule on a language's `fit` corpora, and writes the calibration.json that ships.

    python benchmarks/calibrate.py LANGUAGE [--syntactic | --deep]

Layer 1 is measured first, as its figures decide which sites go to the server; then the server's answers, and the
verdicts that it left unconfirmed. `--syntactic` starts no server, and keeps the old rows of those two stages.
Where layer 1 leaves the server too little to be measured on, it is asked about all of the smallest corpus.
`--deep` measures only the second opinion of `resolve --deep`, which is slow, on the smaller half of the corpora.
An external or unresolved verdict counts as right where the truth has no project target.
A corpus with a `run` has its guesses judged by that where the oracle has no opinion: a candidate is wrong if its
site ran and never reached it, or a method that overrides it.
"""

import argparse
import re
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import msgspec
from corpora import Corpus, corpora

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.accuracy.scoring import Judgement, judge, place_of
from edgewise.accuracy.trace import parse_trace
from edgewise.accuracy.truth import read_file
from edgewise.languages.catalog import family_of, implementation, specs
from edgewise.lsp.servers import second_opinions
from edgewise.resolution.confidence import SETTLED, Band, Measurement, Table, calibration

_BAND_BORDERS = (0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92)
_FEWEST_ANSWERS = 100


def case_of(claim: Claim) -> str:
    return f"{claim.kind} {claim.evidence} {claim.stage} {claim.outcome}"


def measurements(
    fitted: list[Corpus], scratch: Path, layer: int, whole: Corpus | None = None, deep: bool = False
) -> dict[str, Measurement]:
    """Layer 1 gives the syntactic stage, and layer 2 the others. The server is asked about every site of `whole`."""
    edges: Counter[str] = Counter()
    samples: dict[str, list[Judgement]] = defaultdict(list)
    for corpus in fitted:
        print(f"layer {layer}: {corpus.name}", flush=True)
        claims = corpus.claims(scratch / corpus.key, layer, all=corpus is whole, deep=deep)
        family = family_of(corpus.language)
        own = [claim for claim in claims.layers[layer] if family_of(claims.languages[claim.path]) == family]
        own = [claim for claim in own if (claim.stage == "syntactic") == (layer == 1)]
        edges.update(map(case_of, own))
        truth = corpus.truth().sites
        judged = judge(own, truth)
        if corpus.run:
            known = set(map(place_of, truth))
            guesses = [claim for claim in own if claim.outcome == "ambiguous" and place_of(claim) not in known]
            judged += judge(guesses, sites_that_ran(corpus, claims.layers[layer]))
        for judgement in exclusive(judged):
            samples[case_of(judgement.claim)].append(judgement)
    return {case: measurement(edges[case], judged) for case, judged in samples.items()}


def sites_that_ran(corpus: Corpus, claims: list[Claim]) -> Iterator[TruthSite]:
    """Each call with what ran there, and what that overrides. One that ran a wrapper tells nothing of its target."""
    overridden = {(c.path, c.line): (c.target_path, c.target_line) for c in claims if c.kind == "overrides"}
    file, by_site = corpus.trace_file(), defaultdict(list)
    for each in parse_trace(file, read_file(file)):
        by_site[*each.site, each.name].append(each)
    for (path, line, column, name), observed in by_site.items():
        if all(each.named for each in observed):
            places = [(each.target_path, each.target_line) for each in observed]
            for place in places:
                places += {overridden.get(place, place)} - set(places)
            targets = tuple(TruthTarget(at, number, number, name) for at, number in places if at)
            yield TruthSite("call", path, line, column, name, targets)


def exclusive(judgements: list[Judgement]) -> Iterator[Judgement]:
    """Candidates exclude each other, so where the truth accepts several of them, only the best ranked is right."""
    found = set()
    for each in judgements:
        yield each._replace(found=()) if each.claim.outcome == "ambiguous" and found & set(each.found) else each
        found.update(each.found)


def measurement(edges: int, samples: list[Judgement]) -> Measurement:
    row = Measurement(edges, len(samples), sum(each.right for each in samples))
    row.cautious = row.is_scant
    by_band = defaultdict(list)
    for each in samples:
        if each.claim.outcome == "ambiguous":
            by_band[bisect_right(_BAND_BORDERS, each.claim.share)].append(each)
    row.bands = [
        Band(round(fmean(each.claim.share for each in band), 4), len(band), sum(each.right for each in band))
        for _, band in sorted(by_band.items())
    ]
    return row


def write(file: Path, fitted: list[Corpus], rules: dict[str, Measurement]) -> None:
    """One line for each rule, so that a change reads well."""
    names = msgspec.json.encode([f"{corpus.name} {corpus.version}" for corpus in fitted]).decode()
    rows = ",\n".join(f'  "{case}": {msgspec.json.encode(row).decode()}' for case, row in sorted(rules.items()))
    file.write_text(f'{{\n "corpora": {names},\n "rules": {{\n{rows}\n }}\n}}\n')
    calibration.cache_clear()


def show(language: str, rules: dict[str, Measurement]) -> None:
    print(f"{'':62}{'edges':>8}{'samples':>9}{'right':>8}{'figure':>8}")
    for case, row in sorted(rules.items()):
        kind, evidence, stage, outcome = case.split()
        figure = calibration(language).precision(kind, evidence, stage, outcome)
        marks = ["cautious"] * row.cautious + ["settled"] * (stage == "syntactic" and figure >= SETTLED)
        shown = "by share" if row.bands else f"{figure:.4f}"
        print(f"{case:62}{row.edges:8}{row.samples:9}{row.right:8} {shown:>8}", *marks)


def fit(language: str, scratch: Path, part: str) -> dict[str, Measurement]:
    """Measure a part of the table, `syntactic`, `deep` or `all`, and write it with the old rows of the rest."""
    fitted = corpora(language, role="fit")
    by_size = sorted(fitted, key=lambda corpus: len(corpus.truth().sites))
    file = specs()[language].folder / "calibration.json"
    old = msgspec.json.decode(file.read_bytes(), type=Table).rules if file.exists() else {}
    current, slow = implementation(language).rules, {spec.name for spec in second_opinions().values()}
    rules = {case: row for case, row in old.items() if " server " in case or case.split()[1].rstrip("?") in current}
    if part == "deep":
        asked = measurements(by_size[: (len(fitted) + 1) // 2], scratch, 2, deep=True)
        rules |= {case: row for case, row in asked.items() if case.split()[1] in slow}
    else:
        rules = {case: row for case, row in rules.items() if " syntactic " not in case}
        rules |= measurements(fitted, scratch, 1)
    write(file, fitted, rules)
    if part == "all":
        asked = measurements(fitted, scratch, 2)
        answered = [row for case, row in asked.items() if re.fullmatch(r"call \S+ server resolved", case)]
        if sum(row.samples for row in answered) < _FEWEST_ANSWERS:
            asked = measurements(fitted, scratch, 2, whole=by_size[0])
        rules = {case: row for case, row in rules.items() if " syntactic " in case or case.split()[1] in slow} | asked
        write(file, fitted, rules)
    return rules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=sorted({corpus.language for corpus in corpora(role="fit")}))
    parts = parser.add_mutually_exclusive_group()
    for part in ("syntactic", "deep"):
        parts.add_argument(f"--{part}", dest="part", action="store_const", const=part, default="all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        show(options.language, fit(options.language, Path(scratch), options.part))


if __name__ == "__main__":
    main()
