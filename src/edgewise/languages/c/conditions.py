"""Evaluates the clause of an `#if`, as clang for Linux on x86-64 would.

The platform is fixed so that an index is the same on every machine, and the compiler is the one behind layer 2.
It only ranks the definitions of a name.
"""

import operator
import re
from collections.abc import Callable
from functools import lru_cache, partial

from edgewise.languages.c.shapes import words

# Portable code tests for these, and defines them itself where they are lacking.
_OF_THE_SYSTEM = words(
    """va_copy offsetof alloca EDOM EINTR EAGAIN EWOULDBLOCK ENOTSUP EOVERFLOW O_CLOEXEC O_NONBLOCK O_NOFOLLOW
    FD_CLOEXEC SOCK_CLOEXEC SOCK_NONBLOCK AF_INET6 AF_UNIX MAP_ANONYMOUS MAP_ANON CLOCK_MONOTONIC CLOCK_REALTIME
    SIGPIPE SIGALRM SA_RESTART S_ISDIR S_ISREG S_ISLNK S_ISCHR S_ISBLK S_ISFIFO S_ISSOCK WIFEXITED WEXITSTATUS
    INT64_C UINT64_C PRId64 PRIu64 PTHREAD_BARRIER_SERIAL_THREAD _POSIX_THREADS _POSIX_TIMERS
    _POSIX_READER_WRITER_LOCKS timeradd timersub timercmp timerclear timerisset"""
)
PREDEFINED = {
    "__STDC__": "1",
    "__STDC_VERSION__": "201710",
    "__STDC_HOSTED__": "1",
    "__clang__": "1",
    "__clang_major__": "18",
    "__GNUC__": "4",
    "__GNUC_MINOR__": "2",
    "__linux__": "1",
    "__linux": "1",
    "__unix__": "1",
    "__ELF__": "1",
    "__x86_64__": "1",
    "__LP64__": "1",
    "__SSE2__": "1",
    "__SIZEOF_POINTER__": "8",
    "__SIZEOF_LONG__": "8",
    "__SIZEOF_INT128__": "16",
    "__BYTE_ORDER__": "1234",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__has_feature": "0",
    "__has_extension": "0",
    "__has_include": "1",
    "__has_attribute": "1",
    "__has_builtin": "1",
    "true": "1",
    # From the system's headers, which are not read.
    "CHAR_BIT": "8",
    "INT_MAX": "2147483647",
    "UINT_MAX": "4294967295",
    "LONG_MAX": "9223372036854775807",
    "LLONG_MAX": "9223372036854775807",
    "ULONG_MAX": "18446744073709551615",
    "SIZE_MAX": "18446744073709551615",
    **dict.fromkeys(("__BYTE_ORDER", "__LITTLE_ENDIAN"), "1234"),
    "__BIG_ENDIAN": "4321",
    "__GLIBC__": "2",
    "__GLIBC_MINOR__": "36",
    "_POSIX_VERSION": "200809",
    **dict.fromkeys(_OF_THE_SYSTEM, "1"),
}
PLAIN_C = dict.fromkeys(("isnan", "isinf", "isfinite", "signbit"), "1")
CPLUSPLUS = {
    "__cplusplus": "201703",
    **dict.fromkeys(words("__has_cpp_attribute __cpp_exceptions __EXCEPTIONS __cpp_rtti __GXX_RTTI _GNU_SOURCE"), "1"),
}

Macros = Callable[[str, bool], str | None]
"""A macro's text, or None if it is not defined. The flag says to pass over definitions that are only fallbacks."""

_TOKEN = re.compile(r"\w+|&&|\|\||[<>=!]=|<<|>>|\S")
_PLAIN_TEST = re.compile(r"(!)?defined\((\w+)\)|!\(defined\((\w+)\)\)")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,16}|\d{1,20}")
_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_, "^": operator.xor, "&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda left, right: left << (right & 63), ">>": lambda left, right: left >> (right & 63)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda left, right: right and left // right},
]
_BINARY = {sign: (level, apply) for level, signs in enumerate(_LEVELS) for sign, apply in signs.items()}
_OTHER_PLATFORM = re.compile(
    r"\b_*(?:WIN(?:32|64|NT|DOWS)|MSC_VER|MSDOS|OS2)_*\b|\b_+(?:APPLE|MACH|\w*BSD|DragonFly|sun|AIX|MVS|PASE|CYGWIN"
    r"|MINGW\w*|HAIKU|QNX\w*|ANDROID|EMSCRIPTEN|BORLANDC|TURBOC|WATCOMC|hpux|GNU|VMS)_*\b"
)
_MOST_EXPANSIONS = 3
_MOST_TOKENS = 400
_NEWEST = 1 << 62


@lru_cache(4096)
def is_foreign(clause: str) -> bool:
    """Whether a clause fails on the usual platform, whatever the project's own macros are."""
    if not _OTHER_PLATFORM.search(clause):
        return False
    return not any(evaluate(clause, partial(_assumed, text)) for text in (None, "1"))


def _assumed(text: str | None, name: str, _: bool) -> str | None:
    return PREDEFINED.get(name, None if _OTHER_PLATFORM.search(name) else text)


def evaluate(clause: str, macros: Macros, depth: int = 0) -> int:
    """Beside `defined`, a clause may use `predefined`, which does not count fallbacks. What is malformed is 0."""
    if plain := _PLAIN_TEST.fullmatch(clause):
        return (macros(plain[2] or plain[3], False) is None) == bool(plain[1] or plain[3])
    return _Clause(clause, macros, depth).expression(0)


class _Clause:
    def __init__(self, clause: str, macros: Macros, depth: int) -> None:
        self._tokens: list[str] = _TOKEN.findall(clause)[:_MOST_TOKENS][::-1]
        self._macros, self._depth = macros, depth

    def expression(self, least: int) -> int:
        value = self._operand()
        while self._tokens and _BINARY.get(self._tokens[-1], (-1,))[0] >= least:
            level, apply = _BINARY[self._take()]
            value = apply(value, self.expression(level + 1))
        return value

    def _operand(self) -> int:
        token = self._take()
        if token == "(":
            value = self.expression(0)
            self._take()
            return value
        if token in ("!", "-"):
            return not self._operand() if token == "!" else -self._operand()
        if token in ("defined", "predefined"):
            name = self._bracketed() if self._tokens[-1:] == ["("] else self._take()
            return self._macros(name, token == "predefined") is not None
        if number := _NUMBER.match(token):
            return int(number[0], 16 if "x" in token.lower() else 10)
        # Of the features that `__has_feature` tests, the language's are there and the sanitizers are not.
        if self._tokens[-1:] == ["("] and self._bracketed().startswith(("cxx_", "c_")) and token.startswith("__has_"):
            return 1
        text = self._macros(token, False) if self._depth < _MOST_EXPANSIONS else None
        if text is None and "VERSION" in token and self._tokens[-1:] == ["<"]:
            return _NEWEST  # Of a library, whose headers are not read.
        return evaluate(text, self._macros, self._depth + 1) if text else 0

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def _bracketed(self) -> str:
        inside, open_brackets = [self._take()], 1
        while self._tokens and open_brackets:
            inside.append(self._take())
            open_brackets += (inside[-1] == "(") - (inside[-1] == ")")
        return "".join(inside[1:-1])
