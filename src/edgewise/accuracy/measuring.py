"""From an index and its truth to a report."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from edgewise.accuracy.claims import Claims
from edgewise.accuracy.mistakes import sample_mistakes
from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.report import Accuracy
from edgewise.accuracy.scoring import judge, place_of, reliability, scores
from edgewise.accuracy.sources import Sources
from edgewise.accuracy.truth import ask_oracle, has_oracle
from edgewise.errors import EdgewiseError
from edgewise.languages.catalog import family_of, language_of
from edgewise.model import Progress


def consult_oracles(
    root: Path, claims: Claims, languages: Collection[str], trust: bool, progress: Progress
) -> tuple[Truth, bool]:
    """The truth for these languages, or for all, and whether every oracle gave its part.

    Where no language is named, only the oracle of the project's main language must work.
    """
    paths: dict[str, list[str]] = defaultdict(list)
    for path, language in claims.languages.items():
        paths[family_of(language)].append(path)
    calls = Counter(claims.languages[claim.path] for claim in claims.layers[1] if claim.kind == "call")
    families = list(dict.fromkeys(map(family_of, languages or [language for language, _ in calls.most_common()])))
    if not families:
        raise EdgewiseError(f"{root} holds no call to measure")
    judged = families if languages else [family for family in families if has_oracle(family)] or families[:1]
    warnings = [f"{family} is not measured: it has no oracle" for family in families if family not in judged]
    truths = []
    for number, family in enumerate(judged):
        progress("Asking the oracles", number, len(judged))
        try:
            truths.append(ask_oracle(family, root, paths[family], trust))
        except EdgewiseError as error:
            if languages or not number:
                raise
            warnings.append(f"{family} is not measured: {error}")
    progress("Asking the oracles", len(judged), len(judged))
    for truth in truths:
        warnings += truth.warnings
        if not truth.independent:
            warnings.append(
                f"{truth.oracle} shares its engine with the language server, so layer 2's score flatters it"
            )
    sites = [site for truth in truths for site in truth.sites]
    joined = Truth(", ".join(truth.oracle for truth in truths), sites, sum(truth.unjudged for truth in truths))
    return replace(joined, warnings=tuple(warnings)), len(truths) == len(judged)


def measure(
    sources: Sources, claims: Claims, truth: Truth, min_confidence: float, mistakes: int, only: Sequence[str] = ()
) -> Accuracy:
    """`only` names the languages to score, if not all."""
    languages = {site.path: language_of(site.path) or "other" for site in truth.sites} | claims.languages
    sites = [site for site in truth.sites if not only or languages[site.path] in only]
    if not any(site.targets for site in sites):
        raise EdgewiseError(f"{truth.oracle} knows no site with a target in the project, so there is nothing to score")
    hard_names = claims.hard_names()
    judgements = {layer: judge(made, sites) for layer, made in claims.layers.items()}
    results = tuple(
        score
        for layer, judged in judgements.items()
        for score in scores(layer, judged, sites, min_confidence, languages, hard_names)
    )
    headline = next((s for s in results if (s.layer, s.kind, s.by) == (max(judgements), "call", "all")), None)
    calls = {place_of(site) for site in sites if site.kind == "call"}
    measured = {languages[site.path] for site in sites}
    seen = {place_of(c) for c in claims.layers[1] if c.kind == "call" and languages[c.path] in measured}
    return Accuracy(
        oracle=truth.oracle,
        min_confidence=min_confidence,
        precision=headline.precision if headline else None,
        recall=headline.recall if headline else None,
        f1=headline.f1 if headline else None,
        judged=len(calls),
        unjudged=max(len(seen - calls), 0 if only else truth.unjudged),
        complete=not any(languages[path] in measured for path in claims.pending),
        results=results,
        calibration=tuple(reliability(layer, judged) for layer, judged in judgements.items()),
        mistakes=tuple(
            mistake
            for layer, judged in judgements.items()
            for mistake in sample_mistakes(layer, judged, sites, min_confidence, mistakes, sources)
        ),
        warnings=truth.warnings,
    )
