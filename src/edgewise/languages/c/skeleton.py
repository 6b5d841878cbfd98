"""Makes a file's declarations fit for the parser, which knows no macros.

The *skeleton* is the code with its *blocks* (function bodies, initialisers, enumerators) emptied, and without the
words that can only be macros. Blocks are read one by one, so an error in one of them stays there.
"""

import re
from collections.abc import Callable

from edgewise.languages.c.gaps import Gaps
from edgewise.languages.c.shapes import words


def _nested(opener: str, closer: str, depth: int, forbidden: str = "") -> str:
    plain = f"[^{opener}{closer}{forbidden}]"
    inside = f"{plain}*+"
    for _ in range(depth):
        inside = f"(?:{plain}++|{opener}{inside}{closer})*+"
    return f"{opener}{inside}{closer}"


BRACKETS = _nested(r"\(", r"\)", 6)
_ANGLES = _nested("<", ">", 4, ";{}")
_MACRO = r"(?:[A-Z][A-Z0-9]*+_\w*+|_?[A-Z][A-Z0-9_]{2,}+\b|__\w++|[A-Za-z]++_[A-Z_]{3,}+\b)"
_NAME_REST = rf"\w*+(?:{_ANGLES})?+(?:::~?\w++(?:{_ANGLES})?+)*+"
_NAME = rf"[A-Za-z_]{_NAME_REST}"

PRIMITIVES = words("""void char short int long float double signed unsigned bool _Bool _Complex auto""")
QUALIFIERS = words(
    """const volatile static extern inline register restrict typedef virtual explicit friend mutable constexpr
    consteval constinit thread_local _Thread_local _Noreturn _Atomic typename"""
)
TAGS = frozenset(("struct", "union", "enum", "class"))
_NO_DECLARATION = words(
    """operator namespace using template public private protected final override noexcept requires concept new
    sizeof throw try return decltype typeof"""
)

_PUNCTUATION = re.compile(r"[{};]")
_BRACES = re.compile(r"[{}]")
_DECORATION = re.compile(rf"\b(?:{_MACRO}|alignas|decltype)\s*+{BRACKETS}|{_ANGLES}|\[\[.*?\]\]")
_CONTAINER = re.compile(r'\b(namespace|class|struct|union|enum)\b(?:[\w\s]|::)*+(?::[^()=]*+)?$|\bextern\s*"[^"]*"$')
_ATTRIBUTE = re.compile(rf"__(?:attribute|declspec|asm)(?:__)?\s*+{BRACKETS}|__\w++\([\d\s,]++\)|\[\[[^\]]*+\]\]")
_BEFORE_STAR = re.compile(rf"\(\s*+({_MACRO}\s++|\w++::)(?=\*\s*+\w++\s*+\)\s*+\()")
_QT_SECTION = re.compile(r"(?:( slots| Q_SLOTS)|\bsignals|\bQ_SIGNALS):(?!:)")
_NAMELESS_DEFAULT = re.compile(r"[*&]( )(?==)")
_OLD_STYLE = re.compile(r"\(\s*+\w[\w\s,]*+\)((?:\s*+\w[\w\s,*\[\]]*+(?:\(\*[^;{}]*+)?;){1,40}+)(?=\s*+\{)")
_LEFT_OVER = re.compile(r"[;{}]\s*+([^;{}]++)(?=\})")
_DEFAULTED = re.compile(r"=\s*+(?:default|delete)\s*+;")
_BRACKETED_NAME = re.compile(r"\((?<=[\s*]\()\s*(\w++)\s*\)(?=\s*+\()")
_DOUBLE_BRACKETS = re.compile(rf"[A-Z_](?<=\s.)(?:F|_P|[A-Z_]*(?:RGS?|ROTO|ARAMS)_?)\s*+\(({BRACKETS})\)")
_CLASS_HEAD = re.compile(
    rf"((?:class|struct|union)\s++)((?:{_MACRO}(?:{BRACKETS})?+\s++)+)(?=(?!final\b){_NAME}\s*+(?:final\s*+)?[:{{])"
)
_CLASS_NAME = re.compile(r"(?:class|struct)\s++(?:\w++\s++)??(?!final\b)(\w++)\s*+(?:final\s*+)?[:{]")
_BEFORE_TYPELESS = re.compile(
    rf"(?:^|[;{{}}>]|:(?<!::))\s*+(?:(?:inline|explicit|constexpr)\s++)*+((?:{_MACRO}\s++)++)(?:(?:inline|explicit|constexpr)\s++)*+"
    rf"(?=(?:(\w++)(?:{_ANGLES})?+::)*+(?:~?(\w++)\s*+\(|operator\s++(?!new|delete)\w))"
)
_AFTER_PARAMETERS = re.compile(
    rf"(\)(?:\s*+(?:const|noexcept|override|final)\b)*+\s*+)((?:{_MACRO}\s*+(?:{BRACKETS}\s*+)?+)++)"
    r"(?=[;{=:,]|const\b|noexcept\b|override\b|final\b|->)"
)
_AFTER_BRACKET = re.compile(rf"([\]}}]\s*+)({_MACRO}\s*+(?:{BRACKETS})?+)(?=\s*+(\w++\s*+)?[;=])")
_START = re.compile(r"[;{}:](?:(?<!:)|(?<=[cde]:)(?!:))(?!\s*+\})")
_LEADING = re.compile(rf"\s*+(?:(?:static|extern|inline|const)\s++)*+(\w++)\s*+({BRACKETS})?+\s*+(\w++|.?)\s*+(.?)")
_IS_MACRO = re.compile(_MACRO).fullmatch
_RUN = re.compile(rf"[A-Za-z_](?<![\w:].){_NAME_REST}(?:[\s*&]++{_NAME}){{2,}}+")
_RUN_WORD = re.compile(_NAME)
_ARGUMENTS = re.compile(rf"\s*+{BRACKETS}")
_WRAPPED_HEAD = re.compile(rf"\(\s*+\w++(?:[\s*]++\w++)++\s*+{BRACKETS}\s*+\)")
_PLAIN_TYPE = re.compile(r"\([A-Za-z_][\w\s*&:<>]*\)")
_OPENS_DECLARATION = TAGS | PRIMITIVES | {"namespace", "template", "using", "public", "private", "protected", "}", "~"}
_OPENS_DECLARATION |= (QUALIFIERS - {"const", "volatile"}) | {""}
_LONGEST_LINE = 200
_FIRST_OF_THREE = frozenset(("struct", "enum", "union", "const", "static"))
_AFTER_CONSTRUCTOR = frozenset(("const", "noexcept", "override", "final", "try", "throw", ":", "-"))


class Skeleton:
    """`blocks` maps each opening brace to the end of its block.

    `made` holds the macros that head a body, as in `TEST(a, b) {`: by offset, the macro's name and its arguments.
    `has_methods` says that a struct holds a block, which no struct of C does.
    `error_offset` is at a block that is not closed. The parser's own errors prove nothing, as macros cause them too.
    """

    def __init__(self, code: str, cpp: bool) -> None:
        self.blocks: dict[int, int] = {}
        self.made: dict[int, tuple[str, str]] = {}
        self.error_offset: int | None = None
        self._code, self._cpp = code, cpp
        self._balanced = code.count("{") == code.count("}")
        self._has_old_style = self.has_methods = False
        self._classes = frozenset(_CLASS_NAME.findall(code) if cpp else ())
        self._buffer = bytearray(code, "ascii")
        self._empty_blocks()
        # A table of macros leaves nothing but white space, which the parser would go through.
        gaps = Gaps(bytes(self._buffer[: len(self._buffer.rstrip()) + _LONGEST_LINE]))
        self._buffer = bytearray(gaps.short)
        self._mend_all(cpp)
        self.made = {gaps.offset(start): head for start, head in self.made.items()}
        self.data = gaps.restored(bytes(self._buffer))

    def _mend_all(self, cpp: bool) -> None:
        if cpp:
            self._mend(_QT_SECTION, lambda match: self._blank(*match.span(), ":" if match[1] else ""))
        self._mend(_ATTRIBUTE, lambda match: self._blank(*match.span()))
        if cpp:
            # Outside a class, the parser takes these for assignments.
            self._mend(_DEFAULTED, lambda match: self._blank(*match.span(), "{}".rjust(len(match[0]))))
            self._mend(_NAMELESS_DEFAULT, lambda match: self._blank(*match.span(1), "_"))
        elif self._has_old_style:
            self._mend(_OLD_STYLE, lambda match: self._blank(*match.span(1)))
        self._mend(_BEFORE_STAR, lambda match: self._blank(*match.span(1)))
        if b"((" in self._buffer:
            self._mend(_DOUBLE_BRACKETS, self._keep_group)
        self._mend(_BRACKETED_NAME, self._keep_group)
        self._mend(_CLASS_HEAD, lambda match: self._blank(*match.span(2)))
        if cpp:
            self._mend(_BEFORE_TYPELESS, self._mend_typeless)
        text = self._buffer.decode()
        for start in (0, *(match.end() for match in _START.finditer(text))):
            self._mend_start(text, start)
        self._mend(_AFTER_PARAMETERS, lambda match: self._blank(*match.span(2)))
        self._mend(_AFTER_BRACKET, self._mend_after_bracket)
        self._mend(_RUN, self._mend_run)
        # Words that no semicolon ends would make the parser miss the closing brace.
        self._mend(_LEFT_OVER, lambda match: self._blank(*match.span(1)))

    def _blank(self, start: int, end: int, text: str = "") -> None:
        self._buffer[start:end] = text.ljust(end - start).encode()

    def _mend(self, pattern: re.Pattern[str], mend: Callable[[re.Match[str]], None]) -> None:
        for match in pattern.finditer(self._buffer.decode()):
            mend(match)

    def _keep_group(self, match: re.Match[str]) -> None:
        self._blank(match.start(), match.start(1))
        self._blank(match.end(1), match.end())

    def _empty_blocks(self) -> None:
        code, position = self._code.rstrip(), 0
        containers: list[str] = []
        while match := _PUNCTUATION.search(code, position):
            head, position = code[position : match.start()], match.end()
            if match[0] == "}":
                del containers[-1:]
            elif match[0] == "{" and (container := _container(head.strip())):
                containers.append(container)
            elif match[0] == "{":
                opening, position = match.start(), self._block_end(match.start())
                self.blocks[opening] = position
                self._has_old_style |= not head.strip()
                self.has_methods |= containers[-1:] == ["struct"] and head.rstrip().endswith((")", "const", "override"))
                if position - opening > 1:
                    self._blank(opening + 1, position, "}".rjust(position - opening - 1))

    def _block_end(self, opening: int) -> int:
        code, depth, end = self._code, 0, len(self._code)
        for match in _BRACES.finditer(code, opening):
            depth += 1 if match[0] == "{" else -1
            if not depth:
                end = match.end()
                break
        if self._balanced:
            return end
        # A brace is missing somewhere, so go by the indentation.
        line = code[code.rfind("\n", 0, opening) + 1 : opening]
        closing = re.compile(rf"\n[ \t]{{0,{len(line) - len(line.lstrip())}}}\}}").search(code, opening, end)
        if (closing and closing.end() < end) or depth:
            self.error_offset = self.error_offset or opening
        return closing.end() if closing else end

    def _mend_start(self, text: str, position: int) -> None:
        """Deal with the macros that a declaration starts with, or that stand in place of one."""
        while match := _LEADING.match(text, position):
            word, arguments, following, after = match.groups()
            start, end = match.start(1), match.end(2 if arguments else 1)
            if not _IS_MACRO(word) and (self._cpp or not arguments or word in PRIMITIVES or following not in ";="):
                return
            if not arguments:
                is_alone = (
                    "\n" in text[end : match.start(3)] and _IS_MACRO(following) and _ends_line(text, match.end(3))
                )
                if following not in _OPENS_DECLARATION and not is_alone and not _is_prefix(text, match.start(3)):
                    return
                self._blank(start, end)
            elif following in _AFTER_CONSTRUCTOR or (following in "([" and following) or word in self._classes:
                return
            elif following in ("{", ";") and _WRAPPED_HEAD.fullmatch(arguments):
                # As in `UNUSED(static void name(int a)) {`.
                self._blank(start, match.start(2) + 1)
                self._blank(end - 1, end)
                return
            elif following == "{":
                if end - start >= len("A f()"):
                    self.made[start] = word, arguments
                    self._blank(start, end, "A f()")
                return
            elif following in (";", "="):
                self._blank(match.start(), max(end, text.find(";", end) + 1))
                return
            elif following == "*" or (
                after in "(;=[" and following not in _OPENS_DECLARATION and not _IS_MACRO(following)
            ):
                # It gives the type, as in `EXPORT(int) name(void)`.
                self._blank(start, end, arguments[1:-1] if _PLAIN_TYPE.fullmatch(arguments) else "A")
                return
            else:
                self._blank(start, end)
            position = end

    def _mend_typeless(self, match: re.Match[str]) -> None:
        """A constructor, a destructor and a conversion have no type, so a word before one is a macro."""
        _, owner, name = match.groups()
        if name is None or (name == owner if owner else name in self._classes):
            self._blank(*match.span(1))

    def _mend_after_bracket(self, match: re.Match[str]) -> None:
        # After a brace, a word in capitals may be the name of a typedef.
        is_attribute = match[2].startswith("__") and not match[2].rstrip().endswith("_t")
        if match[1][0] == "]" or is_attribute or (match[3] and "\n" not in match[0]):
            self._blank(*match.span(2))

    def _mend_run(self, match: re.Match[str]) -> None:
        """A declaration has one type and one name. Blank the words beyond those, the most macro-like first."""
        if (
            len(parts := match[0].replace("*", " ").split()) == 3
            and parts[0] in _FIRST_OF_THREE
            and parts[2] not in PRIMITIVES
        ):
            return
        plain: list[re.Match[str]] = []
        typed = skip = False
        for word in _RUN_WORD.finditer(match.string, *match.span()):
            text = word[0].partition("<")[0]
            if text in TAGS or text in PRIMITIVES:
                for earlier in plain if not typed else ():
                    self._blank(*earlier.span())
                plain, typed, skip = plain if typed else [], True, text in TAGS
            elif self._cpp and text.rpartition("::")[2] == "operator":
                if not plain and not typed and "::" in text:
                    # The parser reads `inline A::operator bool` as a function named `bool`.
                    self._blank(match.start(), word.start())
                plain.append(word)
                break
            elif text in _NO_DECLARATION and word[0] == text and (self._cpp or text in ("sizeof", "typeof")):
                return
            elif skip:
                skip = False
            elif text not in QUALIFIERS and text != "template":
                plain.append(word)
        extra = len(plain) - (1 if typed else 2)
        if extra > 0:
            for word in sorted(plain, key=lambda word: not _IS_MACRO(word[0]))[:extra]:
                arguments = _ARGUMENTS.match(match.string, word.end())
                self._blank(word.start(), (arguments or word).end())


def _is_prefix(text: str, offset: int) -> bool:
    """Whether a macro with arguments stands here, and a declaration starts after it."""
    match = _LEADING.match(text, offset)
    return bool(match and match[2] and _IS_MACRO(match[1]) and match[3] in _OPENS_DECLARATION)


def _ends_line(text: str, offset: int) -> bool:
    return text[offset : offset + _LONGEST_LINE].lstrip(" \t").startswith("\n")


def _container(head: str) -> str:
    """The keyword of what a brace opens, if that holds declarations."""
    if head.endswith("=") or (head.endswith(")") and "__attribute" not in head and "decltype" not in head):
        return ""
    match = _CONTAINER.search(_DECORATION.sub(" ", head).rstrip())
    return (match[1] or "extern") if match and match[1] != "enum" else ""
