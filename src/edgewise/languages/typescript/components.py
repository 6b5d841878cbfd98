"""Vue and Svelte files: their scripts, and the names that their markup takes from those."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b((?:[^>\"']|\"[^\"]*\"|'[^']*')*+)(?<!/)>(.*?)(?:</\1\s*>|\Z)", re.DOTALL
)
_LANGUAGE = re.compile(rb"\blang\s*=\s*[\"']?(\w+)")
_DATA = re.compile(rb"\btype\s*=\s*[\"']?(?!module|text/(?:java|type)script)\w")
_TAG = re.compile(rb"<([A-Z][\w$]*|[a-z]\w*(?:-\w+)+)(?=[\s/>])")
_CODE = {
    "vue": re.compile(rb"\{\{([^{}]*)\}\}|\s(?:v-|[:@#])[^\s=\"'<>]*=\s*\"([^\"]*)\""),
    "svelte": re.compile(rb"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+)\}|\s(?:use|transition|in|out|animate):([\w$]+)"),
}
_NAME = re.compile(rb"'[^'\n]*'|\"[^\"\n]*\"|(?<![\w$.#:@/])([A-Za-z_$][\w$]*+)(?!:)(\s*\()?")
_NOT_A_LINE_END = re.compile(rb"[^\n]")


class Mention(NamedTuple):
    """A name in markup. `binding` is how the script spells it."""

    offset: int
    name: str
    binding: str
    called: bool


def split(data: bytes) -> tuple[bytes, bytes, str]:
    """The scripts and the markup, each with the rest blanked out, and the suffix of the scripts' language."""
    scripts, markup, suffix = bytearray(_NOT_A_LINE_END.sub(b" ", data)), bytearray(data), "js"
    for block in _BLOCK.finditer(data):
        markup[block.start() : block.end()] = scripts[block.start() : block.end()]
        if block[1] == b"script" and not _DATA.search(block[2]):
            scripts[block.start(3) : block.end(3)] = block[3]
            language = _LANGUAGE.search(block[2])
            suffix = {b"ts": "ts", b"typescript": "ts", b"tsx": "tsx"}.get(language[1] if language else b"", suffix)
    return bytes(scripts), bytes(markup), suffix


def mentions(markup: bytes, framework: str) -> Iterator[Mention]:
    for tag in _TAG.finditer(markup):
        name = tag[1].decode()
        yield Mention(tag.start(1), name, "".join(word[0].upper() + word[1:] for word in name.split("-")), True)
    for code in _CODE[framework].finditer(markup):
        for match in _NAME.finditer(markup, *code.span(code.lastindex or 0)):
            if match[1]:
                yield Mention(match.start(1), match[1].decode(), match[1].decode(), bool(match[2]))
