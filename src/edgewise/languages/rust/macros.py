"""Finds the code in macro calls, which the grammar sees only as tokens. Nothing is expanded, and no byte moves."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from edgewise.syntax.parsing import parse, text

_MOST_WRAPPERS = 4
_STARTS_AN_ITEM = re.compile(rb"\b(?:fn|use|struct|enum|impl|trait|const|static|type|mod|macro_rules)\b")
_BEFORE_PATTERN = b"match(){"
_REPETITION = re.compile(rb"\)\s?[,;|]?[*+?]")


def macro_name(call: Node) -> Node | None:
    path = call.child_by_field_name("macro")
    return (path.child_by_field_name("name") or path) if path else None


def unwrap_items(data: bytes) -> tuple[bytes, Node, list[tuple[str, int]]]:
    """Blank out the macro calls that only wrap items, as `cfg_if!` does. Gives the code, its tree and those calls."""
    root = parse("rust", data)
    calls: list[tuple[str, int]] = []
    for _ in range(_MOST_WRAPPERS):
        wrappers = [(call, kept) for call in _item_macros(root) if (kept := _wrapped(call, data))]
        if not wrappers:
            break
        code = bytearray(data)
        for call, kept in wrappers:
            name = macro_name(call) or call
            calls.append((text(name), name.start_byte))
            code[call.start_byte : call.end_byte] = re.sub(rb"[^\n]", b" ", data[call.start_byte : call.end_byte])
            for start, end in kept:
                code[start:end] = data[start:end]
        data = bytes(code)
        root = parse("rust", data)
    return data, root, calls


def _item_macros(container: Node) -> Iterator[Node]:
    for child in container.named_children:
        if child.type == "macro_invocation":
            yield child
        elif child.type == "expression_statement":
            yield from _item_macros(child)
        elif child.type in ("mod_item", "impl_item", "trait_item") and (body := child.child_by_field_name("body")):
            yield from _item_macros(body)


def _wrapped(call: Node, data: bytes) -> list[tuple[int, int]]:
    tokens = call.children[-1]
    trees = [tokens]
    if text(macro_name(call)) == "cfg_if":
        trees = [tree for tree in tokens.children if tree.type == "token_tree" and data[tree.start_byte] == ord("{")]
    spans = [(tree.start_byte + 1, tree.end_byte - 1) for tree in trees]
    code = b"\n".join(data[start:end] for start, end in spans)
    if not _STARTS_AN_ITEM.search(code):
        return []
    tree = parse("rust", code)
    loose = any(c.type == "expression_statement" and c.children[0].type != "macro_invocation" for c in tree.children)
    return [] if tree.has_error or loose else spans


def fragments(tokens: Node, name: str) -> Iterator[tuple[Node, int]]:
    """The arguments as expressions, each with what to add to its byte offsets to get those of `tokens`.

    Where the whole is no list of expressions and no block, its parts are tried, also as patterns, and then
    the brackets inside those.
    """
    code, start = tokens.text or b"", tokens.start_byte
    inner = code[1:-1]
    if not inner.strip():
        return
    comma = next((c for c in tokens.children if c.type == ","), None) if name.endswith("matches") else None
    if comma:
        subject, pattern = inner[: comma.start_byte - start - 1], inner[comma.end_byte - start - 1 :]
        arm = pattern.rstrip().removesuffix(b",")
        if found := _expression(b"match " + subject + b"{" + arm + b"\n=>0}"):
            yield found, start - len("match")
            return
    if found := _expression(b"[" + inner + b"\n]") or _expression(b"{" + inner + b"\n}"):
        yield found, start
        return
    for piece in _pieces(tokens):
        first = piece[0].start_byte
        written = code[first - start : piece[-1].end_byte - start]
        if found := _expression(written):
            yield found, first
        elif b"{" in written and (found := _expression(_BEFORE_PATTERN + written + b"\n=>0}")):
            yield found, first - len(_BEFORE_PATTERN)
        else:
            yield from _calls_among(piece, code, start)


def _calls_among(piece: list[Node], code: bytes, start: int) -> Iterator[tuple[Node, int]]:
    """Each run of tokens that reads as a path or a chain of calls, in a macro's own syntax."""
    runs: list[list[Node]] = [[]]
    for token in piece:
        last = runs[-1][-1].type if runs[-1] else ""
        bracket = token.type == "token_tree" and code[token.start_byte - start] != ord("{")
        joins = last in (".", "::", "!") or token.type in (".", "::", "!", "?") or bracket
        if joins and last not in ("fn", "#"):
            runs[-1].append(token)
        else:
            runs.append([] if last in ("fn", "#") else [token])
    for run in runs:
        trees = [token for token in run if token.type == "token_tree"]
        if len(run) > 1 and (trees or run[1].type == "::"):
            first = run[0].start_byte
            if found := _expression(code[first - start : run[-1].end_byte - start]):
                yield found, first
                continue
        for tree in trees:
            yield from fragments(tree, "")


def _pieces(tokens: Node) -> list[list[Node]]:
    pieces: list[list[Node]] = [[]]
    for token in tokens.children[1:-1]:
        if token.type in (",", ";", "=>"):
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]


def _expression(code: bytes) -> Node | None:
    tree = parse("rust", code + b"\n;")
    statements = [child for child in tree.named_children if child.type != "empty_statement"]
    if tree.has_error or len(statements) != 1 or statements[0].type != "expression_statement":
        return None
    return statements[0].children[0]


def transcribed(rule: Node) -> Iterator[tuple[Node, int]]:
    """The code in one rule of a `macro_rules!`, as for `fragments`. `$name` becomes `_name`."""
    right = rule.child_by_field_name("right")
    if right is None:
        return
    code = bytearray(right.text or b"")
    pending = [right]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type == "token_repetition":
            start, end = node.start_byte - right.start_byte, node.end_byte - right.start_byte
            if marks := _REPETITION.match(code, code.rfind(b")", start, end), end):
                code[marks.start() : end] = b" " * (end - marks.start())
                opened = code.find(b"(", start) + 1
                code[start:opened] = b" " * (opened - start)
    plain = bytes(code).replace(b"$crate", b" crate").replace(b"$", b"_")
    call = next(_item_macros(parse("rust", b"m!" + plain + b";")), None)
    for node, shift in fragments(call.children[-1], "") if call else ():
        yield node, shift + right.start_byte - 2
