"""One page that works offline. The project's text travels as encoded data, and the script only sets it as text."""

import base64
import gzip
import hashlib
from pathlib import Path
from string import Template
from typing import BinaryIO

import msgspec

from edgewise.export.links import links, open_calls
from edgewise.model import LIKELY, SURE
from edgewise.query.reader import Reader
from edgewise.query.reading.overview import overview, packages_of

_LONGEST_DOC = 1500


def write_html(reader: Reader, stream: BinaryIO, least: float, repository: str) -> None:
    symbols = reader.symbols("true")
    numbers = {symbol.id: number for number, symbol in enumerate(symbols)}
    unknown = open_calls(reader)
    packages = overview(reader, "true", None).packages
    data = {
        "repository": repository,
        "warnings": [*reader.warnings, *reader.gaps, *([f"edges below {least} were left out"] if least else [])],
        "sure": SURE,
        "likely": LIKELY,
        "packages": [(each.path, each.files, each.symbols, list(each.depends_on.items())) for each in packages],
        "packageOf": list(packages_of(reader).items()),
        "symbols": [
            (
                symbol.id,
                symbol.name,
                symbol.kind,
                symbol.line,
                numbers.get(symbol.parent or ""),
                symbol.signature,
                symbol.doc if len(symbol.doc or "") <= _LONGEST_DOC else f"{(symbol.doc or '')[:_LONGEST_DOC]}…",
                unknown.get((symbol.language, symbol.name), 0) if symbol.parent else 0,
            )
            for symbol in symbols
        ],
        "links": [
            (numbers[link.source], numbers[link.target], *link[2:])
            for link in links(reader, f"confidence >= {least}")
            if link.source in numbers
        ],
    }
    page, style, script = _text("page.html"), _text("page.css"), _text("map.js") + _text("page.js")
    filled = Template(page).substitute(
        data=_encoded(gzip.compress(msgspec.json.encode(data), 6, mtime=0)),
        script=script,
        style=style,
        script_hash=_encoded(hashlib.sha256(script.encode()).digest()),
        style_hash=_encoded(hashlib.sha256(style.encode()).digest()),
    )
    stream.write(filled.encode())


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
