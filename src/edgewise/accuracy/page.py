"""A report as one HTML page, with no script and nothing fetched."""

from collections.abc import Iterable, Sequence
from html import escape
from math import sqrt
from pathlib import Path

from edgewise.accuracy import layout
from edgewise.accuracy.report import Accuracy, Mistake, Reliability

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MARGIN, _SIDE = 52, 340


def html_report(report: Accuracy, project: str) -> str:
    title = escape(f"Accuracy of the graph of {project}")
    headline = {"precision": report.precision, "recall": report.recall, "F1": report.f1}
    tiles = [f"<div><b>{layout.figure(value)}</b>{name}</div>" for name, value in headline.items() if value is not None]
    tiles.append(f"<div>on the {layout.percent(report.judged_share)}<br>of the calls<br>that were judged</div>")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{Path(__file__).with_name('page.css').read_text()}</style>",
        f'<main><h1>{title}</h1><div class="headline">{"".join(tiles)}</div>',
        *(f"<p>{escape(line)}</p>" for line in layout.summary(report)),
        *(f'<p class="warning">{escape(warning)}</p>' for warning in report.warnings),
        _diagram(report.calibration) if report.calibration else "",
        *map(_table, layout.tables(report)),
        *(_mistakes(title, mistakes) for title, mistakes in layout.mistake_groups(report).items()),
        "</main></html>\n",
    ]
    return "\n".join(parts)


def _table(table: layout.Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        opening = (f"<{tag}>", f'<{tag} class="figure">')
        return (
            "<tr>" + "".join(f"{opening[n >= table.labels]}{escape(c)}</{tag}>" for n, c in enumerate(cells)) + "</tr>"
        )

    rows = row("th", table.heading) + "".join(row("td", cells) for cells in table.rows)
    return f"<section><h2>{escape(table.title)}</h2><table>{rows}</table></section>"


def _mistakes(title: str, mistakes: Sequence[Mistake]) -> str:
    items = []
    for mistake in mistakes:
        place, problem = map(escape, layout.describe(mistake))
        items.append(f"<li><code>{place}</code> {problem}<pre>{escape(mistake.text)}</pre></li>")
    return f"<section><h2>{escape(title)}</h2><ul>{''.join(items)}</ul></section>"


def _diagram(calibration: Sequence[Reliability]) -> str:
    """The reliability diagram: a dot for each tenth, larger for more edges."""
    middle, size = _MARGIN + _SIDE // 2, _MARGIN + _SIDE + 24
    shapes = []
    for step in range(6):
        x, y = _point(step / 5, step / 5)
        shapes.append(f'<path class="grid" d="M{x} 20v{_SIDE}M{_MARGIN} {y}h{_SIDE}"/>')
        shapes.append(
            f'<text x="{x}" y="{_SIDE + 40}">{step / 5:.1f}</text><text x="32" y="{y + 4}">{step / 5:.1f}</text>'
        )
    shapes.append(f'<path class="ideal" d="M{_MARGIN} {_SIDE + 20}l{_SIDE} -{_SIDE}"/>')
    shapes.append(f'<text x="{middle}" y="{_SIDE + 62}">confidence</text>')
    shapes.append(f'<text transform="translate(12 {_SIDE // 2 + 20}) rotate(-90)">precision</text>')
    most = max((tenth.edges for each in calibration for tenth in each.tenths), default=1)
    for each in calibration:
        for tenth in each.tenths:
            x, y = _point(tenth.confidence, tenth.precision)
            # Layer 1's ring is wider, so that it shows around a dot at the same place.
            radius = (5 if each.layer == 1 else 2) + 11 * sqrt(sqrt(tenth.edges / most))
            figures = f"confidence {layout.figure(tenth.confidence)}, precision {layout.figure(tenth.precision)}"
            note = f"<title>{layout.LAYERS[each.layer]}: {tenth.edges:,} edges, {figures}</title>"
            shapes.append(f'<circle class="layer{each.layer}" cx="{x}" cy="{y}" r="{radius:.1f}">{note}</circle>')
    legend = "".join(
        f'<p><i class="layer{each.layer}"></i>{layout.LAYERS[each.layer]}: error {layout.figure(each.error)}</p>'
        for each in calibration
    )
    return (
        f'<section><h2>Reliability</h2><figure><svg role="img" aria-label="Precision against confidence"'
        f' viewBox="0 0 {size} {_SIDE + 70}">{"".join(shapes)}</svg><figcaption>{legend}'
        "<p>Each dot is a tenth of the confidence scale, and is larger for more edges. On the diagonal, edges are right"
        " as often as they say; below it, they overstate.</p></figcaption></figure></section>"
    )


def _point(confidence: float, precision: float) -> tuple[float, float]:
    return round(_MARGIN + confidence * _SIDE, 1), round(20 + (1 - precision) * _SIDE, 1)
