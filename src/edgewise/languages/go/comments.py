"""The comment above a declaration."""

import re

_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:[a-z0-9]|export |line )")


def comment_above(lines: list[str], row: int) -> tuple[str | None, list[str]]:
    """The prose of the comment that ends just above a row, and all its lines, the compiler's directives among them."""
    start = row
    while start and lines[start - 1].lstrip().startswith("//"):
        start -= 1
    comments = [line.strip() for line in lines[start:row]]
    if not comments and row and lines[row - 1].endswith("*/"):
        start = next((above for above in range(row - 1, -1, -1) if "/*" in lines[above]), row)
        block = "\n".join(lines[start:row]).strip()
        return (block[2:-2].strip() or None) if block.startswith("/*") else None, []
    prose = [line[2:].removeprefix(" ") for line in comments if not _DIRECTIVE.match(line)]
    return "\n".join(prose).strip() or None, comments
