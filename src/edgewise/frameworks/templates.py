"""The names in a template's tags, the templates that it includes, and the routes that it names."""

import re
from collections.abc import Iterator

from edgewise.frameworks.findings import Findings, Request, Word
from edgewise.frameworks.models import Model, Templates
from edgewise.frameworks.rulebook import Rulebook
from edgewise.frameworks.sources import Sources
from edgewise.frameworks.trial import Trial

_TOKEN = re.compile(r"""(["'])(?P<string>.*?)\1|(?P<dot>[.@]?)(?P<name>[A-Za-z_]\w*)""")


def templates_named(trial: Trial, name: str, templates: Templates) -> list[str]:
    key = name.rpartition("/")[2].partition(".")[0]
    trial.findings.keys.append(key)
    return [path for path in trial.sources.under_key(key) if f"/{path}".endswith(f"/{templates.folder}/{name}")]


def survey_template(sources: Sources, model: Model, templates: Templates, path: str) -> Findings:
    trial = Trial(sources, Rulebook([]), sources.glance(path), frozenset())
    names_route = False
    for token in _tokens(trial.root.source.text, templates):
        part = "name" if token["name"] else "string"
        text = token[part]
        line, column = trial.root.place_at(token.start(part))
        spot = trial.spot((line, column), text, model.name)
        if part == "name" and token["dot"] != "@":
            trial.findings.words.append(Word(spot, is_member=bool(token["dot"])))
        elif names_route:
            trial.findings.requests.append(Request(spot, "*", "", text))
        elif "." in text:
            for included in templates_named(trial, text, templates):
                trial.link("dispatch", spot, included, model)
        names_route = text in templates.route_names
    trial.findings.keys = sorted(set(trial.findings.keys))
    return trial.findings


def _tokens(text: str, templates: Templates) -> Iterator[re.Match[str]]:
    for opening, closing in templates.tags:
        end = 0
        while (start := text.find(opening, end)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
            yield from _TOKEN.finditer(text, start + len(opening), end)
