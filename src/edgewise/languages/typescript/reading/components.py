"""Parts a Vue, Svelte, Astro or HTML file into its scripts and its markup. Positions stay as they are."""

import re
from typing import NamedTuple

_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])((?:[^>\"']|\"[^\"]*\"|'[^']*')*+)(?<!/)>(.*?)(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_FRONT_MATTER = re.compile(rb"\A\s*---(.*?)^---", re.DOTALL | re.MULTILINE)
_LANGUAGE = re.compile(rb"\blang\s*=\s*[\"']?(\w+)")
_SUFFIXES = {b"ts": "ts", b"typescript": "ts", b"tsx": "tsx"}
_DATA = re.compile(rb"\stype\s*=\s*[\"']?(?!module|(?:text|application)/(?:javascript|typescript|babel))\w", re.I)
_SOURCE = re.compile(rb"\ssrc\s*=\s*[\"']([\w./@~-]+)[\"'?]")
_SETUP = re.compile(rb"\ssetup\b")
_NOT_A_LINE_END = bytes(byte if byte == 10 else 32 for byte in range(256))

# What a server fills in before the browser sees the page. A value is respelled as a name, and the rest is blanked.
_SERVER_VALUE = re.compile(rb"\{\{\{.*?\}\}\}|\{\{.*?\}\}|<%[=-].*?%>|<\?=.*?\?>", re.DOTALL)
_SERVER_CONTROL = re.compile(rb"\{%.*?%\}|\{#.*?#\}|<%(?![=-]).*?%>|<\?php.*?\?>|\{\{[#/^!].*?\}\}", re.DOTALL)
_SERVER_COMMENT = re.compile(rb"\{%-?\s*comment\b.*?endcomment\s*-?%\}", re.DOTALL)


class ComponentFile(NamedTuple):
    """`scripts` and `markup` each have the rest blanked out. `sources` are the spans of the paths in `src`.

    `is_generated` says that a server completes the scripts, so they need not parse as they stand.
    """

    scripts: bytes
    markup: bytes
    suffix: str
    sources: list[tuple[int, int]]
    has_scripts: bool
    has_setup: bool
    is_generated: bool


def split(data: bytes, extension: str) -> ComponentFile:
    is_page = extension in ("html", "htm")
    if is_page:
        data = _SERVER_COMMENT.sub(lambda match: blanked(match[0]), data)
    scripts, markup = bytearray(blanked(data)), bytearray(data)
    suffix, sources, start = "js", [], 0
    has_scripts = has_setup = False
    if extension == "astro":
        suffix = "ts"
        if front := _FRONT_MATTER.match(data):
            start = front.end()
            scripts[front.start(1) : front.end(1)], markup[:start] = front[1], blanked(front[0])
    for block in _BLOCK.finditer(data, start):
        markup[block.start() : block.end()] = blanked(block[0])
        if (block[1] or b"").lower() != b"script" or _DATA.search(block[2]):
            continue
        # The end of the opening tag parts this script from the one before.
        scripts[block.start(3) - 1 : block.end(3)] = b";" + block[3]
        has_scripts = True
        has_setup |= _SETUP.search(block[2]) is not None
        if language := _LANGUAGE.search(block[2]):
            suffix = _SUFFIXES.get(language[1], suffix)
        if source := _SOURCE.search(data, *block.span(2)):
            sources.append(source.span(1))
    code = without_server_syntax(bytes(scripts)) if is_page else bytes(scripts)
    return ComponentFile(code, bytes(markup), suffix, sources, has_scripts, has_setup, code != scripts)


def blanked(data: bytes) -> bytes:
    return data.translate(_NOT_A_LINE_END)


def without_server_syntax(data: bytes) -> bytes:
    data = _SERVER_CONTROL.sub(lambda match: blanked(match[0]), data)
    return _SERVER_VALUE.sub(lambda match: b"_" + blanked(match[0])[1:], data)
