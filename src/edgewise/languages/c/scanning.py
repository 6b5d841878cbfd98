"""Finds the names that code uses, word by word.

C has no overloads and no methods, so its sites need no tree, and no macro can derail this. In C++ it serves for
the bodies of macros and for what the parser could not read.
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable

from edgewise.languages.c.preprocessing import Text
from edgewise.languages.c.shapes import (
    BRACKETED_CALL,
    CALL,
    LOCAL_CALL,
    MEMBER_CALL,
    PARAMETER,
    TAG,
    WORD,
    Mention,
    Passage,
    words,
)
from edgewise.languages.c.skeleton import BRACKETS, PRIMITIVES, QUALIFIERS, TAGS

_OPERATORS = words(
    """return if else while for do switch case default break continue sizeof typeof __typeof __typeof__ _Alignof
    __alignof__ alignof alignas _Alignas asm __asm __asm__ __volatile__ __attribute__ __attribute __declspec
    __extension__ _Generic _Static_assert static_assert _Pragma NULL true false __VA_ARGS__ __VA_OPT__"""
)
_CPP_OPERATORS = words(
    """new delete throw catch try operator decltype noexcept typeid this nullptr template requires co_await
    co_return co_yield and or not static_cast dynamic_cast const_cast reinterpret_cast public private protected
    using"""
)
_SPECIFIER, _PRIMITIVE, _QUALIFIER, _TAG, _OPERATOR, _LABEL = range(1, 7)
_C_KEYWORDS = (
    dict.fromkeys(PRIMITIVES - {"bool"}, _PRIMITIVE)
    | dict.fromkeys(QUALIFIERS - {"virtual", "explicit", "friend", "mutable", "typename"}, _QUALIFIER)
    | dict.fromkeys(TAGS - {"class"}, _TAG)
    | dict.fromkeys(_OPERATORS, _OPERATOR)
    | {"goto": _LABEL}
)
_CPP_KEYWORDS = _C_KEYWORDS | dict.fromkeys(_CPP_OPERATORS, _OPERATOR) | {"class": _TAG, "bool": _PRIMITIVE}

# A word that is not a plainly read field, the stars after it, and what follows: a character, or `)` and `(`.
_WORD = re.compile(
    r"([A-Za-z_](?<!\w\w)(?:(?<!\.\w)(?<!->\w)|(?=\w*+[\s)]*+\())\w*+)[\s\\]*+(\*[\s*]*+)?+(?=(\)\s*+\(|.?))",
    re.DOTALL,
)
_ARGUMENTS = re.compile(BRACKETS)
_INNER = re.compile(rf"{BRACKETS}|\{{[^{{}}]*\}}")
_THEN_BODY = re.compile(rf"{BRACKETS}\s*+\{{")
_FURTHER_NAME = re.compile(r",[\s*]*+(\w++)\s*+(?=[,=\[]|$)")
_BRACES = re.compile(r"[{}]")
_LONGEST_DECLARATION = 400


def scan(
    text: Text, code: str, span: tuple[int, int, str], *, cpp: bool, passed: Container[int], given: Iterable[str] = ()
) -> Passage:
    """The mentions in a span of `code`, but for those at the `passed` offsets. `given` are a macro's parameters."""
    start, end, source = span
    mentions: list[Mention] = []
    handed: dict[int, tuple[str, int]] = {}
    calls: list[tuple[str, int, int]] = []
    keywords = _CPP_KEYWORDS if cpp else _C_KEYWORDS
    local = dict.fromkeys(given, -1)
    line_starts = text.line_starts
    original = None if text.original.isascii() else text.original
    role = previous_end = 0
    for match in _WORD.finditer(code, start, end):
        name, stars, following = match.groups()
        offset, after = match.span()
        before = role if previous_end == offset else 0
        role, previous_end = keywords.get(name, 0), after
        if role:
            role = before if role == _QUALIFIER else role
            continue
        role = _SPECIFIER
        if not before and following in "),;=-+.[]<>!&|" and local.get(name, -1) >= 0:
            continue
        is_called, is_then_called = following == "(" and not stars, len(following) > 1
        following = following[:1]
        if offset in passed or before == _LABEL:
            continue
        mark = code[offset - 1] if offset else ""
        if mark in " \t\n" and not before:
            mark = code[max(0, offset - 40) : offset].rstrip()[-1:]
            is_member = mark == "." or (mark == ">" and code[max(0, offset - 40) : offset].rstrip().endswith("->"))
        else:
            is_member = mark == "." or (mark == ">" and code[offset - 2] == "-")
        if mark == "~" and offset - 1 in passed:
            continue
        if mark == "#" or (following in "#\"'" and following):
            continue
        if is_member:
            role = 0
            if not is_called and not (is_then_called and code.startswith("(*", code.rfind("(", 0, offset))):
                continue
            form = MEMBER_CALL
        elif before == _TAG:
            if following == "{" or "struct " + name in local:
                local["struct " + name] = offset
                continue
            form = TAG
        elif is_called:
            if before == _PRIMITIVE or (before == _SPECIFIER and _is_head(code, offset, after)):
                continue
            form = LOCAL_CALL if name in local and _is_in_scope(code, local[name], offset) else CALL
        elif before in (_SPECIFIER, _PRIMITIVE) and not stars and following in ";,=[):":
            local[name] = offset
            if following in ",=[":
                local.update(dict.fromkeys(_further_names(code, after, end), offset))
            continue
        elif is_then_called and mark in "(*":
            opening = code.rfind("(", 0, offset)
            lead = code[max(0, opening - 40) : opening].rstrip()
            is_argument = (lead[-1:].isalnum() or lead[-1:] in "_*") and not lead.endswith(("return", "else"))
            if is_argument and mark == "*":
                local[name] = offset
                continue
            form = LOCAL_CALL if name in local else WORD if is_argument else BRACKETED_CALL
            if form == LOCAL_CALL and is_argument:
                continue
        elif local.get(name, -1) >= 0 or (following == ":" and mark in ";{}"):
            continue
        else:
            form = PARAMETER if name in local else WORD
            is_argument = following in ",)" and mark in ",(" and (form == PARAMETER or not name.isupper())
            if is_argument and (call := _call_around(code, calls, offset)):
                handed[len(mentions)] = call
            elif form == PARAMETER:
                continue
        line = bisect_right(line_starts, offset)
        name = original[offset : offset + len(name)] if original else name
        count = -1
        if form < WORD and (listed := _ARGUMENTS.match(code, after if is_called else code.find("(", after))):
            count = _count_arguments(listed[0][1:-1])
            calls.append((name, after + 1, listed.end()))
        mentions.append((form, name, line, offset - line_starts[line - 1] + 1, count))
    return Passage(source, mentions, handed)


def _is_head(code: str, offset: int, after: int) -> bool:
    """`Type name(...) {` on one line defines a function, in a branch that was not parsed."""
    return bool(_THEN_BODY.match(code, after)) and code[max(0, offset - 2) : offset].strip() != ""


def _call_around(code: str, calls: list[tuple[str, int, int]], offset: int) -> tuple[str, int] | None:
    while calls and calls[-1][2] <= offset:
        calls.pop()
    before = code[calls[-1][1] : offset] if calls else ""
    if not calls or len(before) > _LONGEST_DECLARATION or before.count("(") != before.count(")"):
        return None
    return calls[-1][0], _count_arguments(before + "_") - 1


def _count_arguments(inside: str) -> int:
    if "," not in inside:
        return 1 if inside.strip() else 0
    return (_INNER.sub("", inside) if "(" in inside or "{" in inside else inside).count(",") + 1


def _further_names(code: str, start: int, end: int) -> list[str]:
    """The other names of a declaration such as `int a = 1, *b;`."""
    rest = code[start : max(start, code.find(";", start, min(end, start + _LONGEST_DECLARATION)))]
    if "," not in rest:
        return []
    rest = _INNER.sub("", rest)
    return [] if ")" in rest else _FURTHER_NAME.findall(rest)


def _is_in_scope(code: str, declared: int, offset: int) -> bool:
    depth = 0
    for brace in _BRACES.findall(code, declared, offset) if declared >= 0 else ():
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return True
