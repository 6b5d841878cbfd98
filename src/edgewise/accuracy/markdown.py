"""A report as Markdown. What comes from the project is escaped, or fenced."""

import re

from edgewise.accuracy import layout
from edgewise.accuracy.report import Accuracy

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]")


def markdown_report(report: Accuracy) -> str:
    parts = ["# Accuracy", *map(_escaped, layout.summary(report))]
    parts += [f"**Warning:** {_escaped(warning)}" for warning in report.warnings]
    parts += map(markdown_table, layout.tables(report))
    for title, mistakes in layout.mistake_groups(report).items():
        lines = [line for each in mistakes for line in ("  ".join(layout.describe(each)), f"    {each.text}")]
        parts.append(f"## {title}\n\n" + "\n".join(f"    {_one_line(line)}" for line in lines))
    return "\n\n".join(parts) + "\n"


def markdown_table(table: layout.Table, level: int = 2) -> str:
    rule = ["---" if number < table.labels else "---:" for number in range(len(table.heading))]
    rows = [map(_escaped, table.heading), rule, *(map(_escaped, row) for row in table.rows)]
    return f"{'#' * level} {table.title}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
