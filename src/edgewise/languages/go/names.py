"""What can be told from a name, a path or a symbol's id alone."""

import re

_VERSION = re.compile(r"[/.]v\d+$")
_STANDARD = {
    *("archive", "bufio", "bytes", "cmp", "compress", "container", "context", "crypto", "database", "debug"),
    *("embed", "encoding", "errors", "expvar", "flag", "fmt", "go", "hash", "html", "image", "index", "internal"),
    *("io", "iter", "log", "maps", "math", "mime", "net", "os", "path", "plugin", "reflect", "regexp", "runtime"),
    *("slices", "sort", "strconv", "strings", "structs", "sync", "syscall", "testing", "text", "time", "unicode"),
    *("unique", "unsafe", "weak"),
}
BUILTINS = frozenset({
    "append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new",
    "panic", "print", "println", "real", "recover",
})  # fmt: skip


def is_standard(import_path: str) -> bool:
    return import_path.partition("/")[0] in _STANDARD


def likely_name(import_path: str) -> str:
    """A package's name by convention, for when its source is not at hand."""
    last = _VERSION.sub("", import_path).rpartition("/")[2]
    return re.sub(r"^go[-.]|[-.]go$", "", last).replace("-", "")


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def file_of(symbol: str) -> str:
    return symbol.rpartition("::")[0]


def name_of(symbol: str) -> str:
    return symbol.rpartition("::")[2].rpartition(".")[2].partition("#")[0]
