"""Closes the braces that a half-written file leaves open. Without them, the parser gives up on the whole class."""

import re

_TOKENS = re.compile(rb"""/\*.*?\*/|//[^\n]*|"{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.S)


def with_braces_closed(data: bytes) -> bytes:
    """A block is taken to end where the indentation falls back. Each brace goes at a line's end, so no name moves."""
    tokens = [token for token in _TOKENS.finditer(data) if not token[0].startswith((b"/*", b"//"))]
    lacking = sum((token[0] == b"{") - (token[0] == b"}") for token in tokens)
    if lacking <= 0:
        return data
    pieces: list[bytes] = []
    blocks: list[int] = []
    copied = end = indentation = statement = 0
    previous = b";"
    for token in tokens:
        if (line_end := data.rfind(b"\n", end, token.start())) >= 0:
            indentation = token.start() - line_end - 1
            level = indentation + (token[0] in (b"}", b"{", b"case", b"default"))
            while lacking and len(blocks) > 1 and blocks[-1] >= level:
                pieces += data[copied:end], b"}"
                copied, lacking, previous = end, lacking - 1, b"}"
                blocks.pop()
        statement = indentation if previous in (b";", b"{", b"}") else min(statement, indentation)
        if token[0] == b"{":
            blocks.append(statement)
        elif token[0] == b"}" and blocks:
            blocks.pop()
        previous, end = token[0], token.end()
    if lacking:
        # The last statement may be unfinished too, and is dropped.
        end = max(copied, *(token.end() for token in tokens if token[0] in (b";", b"{", b"}")))
    return b"".join([*pieces, data[copied:end], b"}" * lacking])
