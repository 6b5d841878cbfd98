"""One linked page for each file, and an index page.

A page holds no line number of another file, so that an edit rewrites few pages.
"""

import posixpath
import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, unquote

from edgewise.errors import EdgewiseError
from edgewise.export.links import Link, links, open_calls, short_name
from edgewise.export.output import replacing
from edgewise.model import SURE, Symbol
from edgewise.query.reader import Reader
from edgewise.syntax.facts import path_of
from edgewise.wording import counted
from edgewise.workspace.files import join

_MARK = "<!-- Written by `edgewise export`, which will overwrite it. -->\n"
_INDEX = "index.md"
_MOST_LISTED = 50
# Each kind's heading at the source, and at the target.
_HEADINGS = {
    "import": ("Imports", "Imported by"),
    "inherits": ("Bases", "Subtypes"),
    "implements": ("Bases", "Subtypes"),
    "overrides": ("Overrides", "Overridden by"),
    "call": ("Callees", "Callers"),
    "dispatch": ("Callees by dispatch", "Callers by dispatch"),
}
_ORDER = list(dict.fromkeys(heading for pair in _HEADINGS.values() for heading in pair))
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_markdown(reader: Reader, folder: Path, least: float, repository: str) -> list[Path]:
    """Returns the pages that were written, which are those that changed. Pages of files that are gone are removed."""
    pages = _Pages(reader, least).all(repository)
    old = {name: _text(folder, name) for name in pages}
    for name, text in old.items():
        if text is not None and not text.startswith(_MARK):
            raise EdgewiseError(f"{folder / name} was not written by edgewise; move it, or choose another folder")
    for name in map(unquote, re.findall(r"\]\(([^()\s]+\.md)\)", old[_INDEX] or "")):
        if name not in pages and join("", name) == name and (_text(folder, name) or "").startswith(_MARK):
            (folder / name).unlink()
    changed = [name for name, text in pages.items() if text != old[name]]
    for name in changed:
        with replacing(folder / name) as draft:
            draft.write_text(pages[name], encoding="utf-8")
    return [folder / name for name in changed]


def _text(folder: Path, name: str) -> str | None:
    path = folder / name
    if join("", name) != name or not path.resolve().is_relative_to(folder.resolve()):
        raise EdgewiseError(f"{path} leads out of {folder}")
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None


class _Pages:
    def __init__(self, reader: Reader, least: float) -> None:
        self._least = least
        self._warnings = [*reader.warnings, *reader.gaps]
        self._files = {path: list(own) for path, own in groupby(reader.symbols("true"), lambda symbol: symbol.path)}
        self._open_calls = open_calls(reader)
        self._related: dict[str, dict[str, list[tuple[str, Link]]]] = defaultdict(lambda: defaultdict(list))
        for link in links(reader):
            if headings := _HEADINGS.get(link.kind):
                self._related[link.source][headings[0]].append((link.target, link))
                self._related[link.target][headings[1]].append((link.source, link))

    def all(self, repository: str) -> dict[str, str]:
        pages = {f"{path}.md": self._page(path, symbols) for path, symbols in self._files.items()}
        pages[_INDEX] = self._index(repository)
        return {name: _MARK + _CONTROLS.sub("\ufffd", "\n\n".join(blocks)) + "\n" for name, blocks in pages.items()}

    def _index(self, repository: str) -> list[str]:
        blocks = [
            f"# {_code(repository)}",
            f"A figure after a link is its confidence. Links without one are sure, from {SURE}. "
            f"Those below {self._least} are only counted.",
            *(f"Warning: {_code(warning)}" for warning in self._warnings),
        ]
        by_folder = sorted(self._files, key=posixpath.split)
        for folder, paths in groupby(by_folder, posixpath.dirname):
            items = (
                f"- [{_code(posixpath.basename(path))}]({quote(path)}.md): "
                f"{counted(len(self._files[path]) - 1, 'symbol')}"
                for path in paths
            )
            blocks += [f"## {_code(folder or '.')}", "\n".join(items)]
        return blocks

    def _page(self, path: str, symbols: list[Symbol]) -> list[str]:
        up = "../" * path.count("/")
        blocks = [f"# {_code(path)}", f"[Index]({up}{_INDEX})"]
        for symbol in sorted(symbols, key=lambda symbol: symbol.id != path):
            if symbol.id != path:
                level = "##" if symbol.parent == path else "###"
                blocks += [f'<a id="{_anchor(symbol.id)}"></a>', f"{level} {_code(short_name(symbol.id))}"]
                blocks += [f"{symbol.kind.capitalize()}, line {symbol.line}."]
                blocks += [_fenced(symbol.signature, symbol.language)] if symbol.signature else []
            blocks += [_fenced(symbol.doc, "text")] if symbol.doc else []
            related = self._related.get(symbol.id, {})
            items = [f"- {each}: {self._list(related[each], path, up)}" for each in _ORDER if each in related]
            if unknown := symbol.id != path and self._open_calls.get((symbol.language, symbol.name)):
                items.append(f"- Unresolved calls of this name: {unknown:,}")
            blocks += ["\n".join(items)] if items else []
        return blocks

    def _list(self, others: list[tuple[str, Link]], path: str, up: str) -> str:
        shown = [(other, link) for other, link in others if link.confidence >= self._least]
        items = []
        for other, link in sorted(shown, key=lambda item: (item[1].confidence < SURE, item[0]))[:_MOST_LISTED]:
            here, anchor = path_of(other) == path, f"#{_anchor(other)}" if "::" in other else ""
            address = anchor if here and anchor else f"{up}{quote(path_of(other))}.md{anchor}"
            doubt = f" ({int(link.confidence * 100 + 1e-6) / 100:.2f})" if link.confidence < SURE else ""
            items.append(f"[{_code(short_name(other) if here else other)}]({address}){doubt}")
        items += [f"and {len(shown) - len(items):,} more"] if len(shown) > len(items) else []
        items += [f"{len(others) - len(shown):,} below {self._least}"] if len(others) > len(shown) else []
        return ", ".join(items)


def _anchor(symbol_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.]", lambda match: f"-{ord(match[0]):x}-", short_name(symbol_id))


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, padding = _ticks(text, 1), " " * ("`" in text)
    return ticks + padding + text.replace("\n", " ") + padding + ticks


def _fenced(text: str, language: str) -> str:
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"
