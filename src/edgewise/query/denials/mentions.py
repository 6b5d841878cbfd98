"""The places where a name stands in the project's text, although no site or definition accounts for it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from edgewise.languages.reflection import other_files
from edgewise.query.denials.documents import Document, Part, Text
from edgewise.query.reader import Reader, among
from edgewise.query.texts import code_texts, naming_texts, offsets

_PLACE_TABLES = ("edge_rows", "symbol_rows")
_COMPOUND = re.compile(r"[^\W_]_|_[^\W_]|[a-z\d][A-Z]|\W")
_FILE_ENDING = re.compile(r"\.(?:[ch]|[ch]pp|html?|py|[cm]?[jt]sx?|json|s?css|ya?ml|toml|txt|md|png|svg|go|rs|sh)\b")
_QUALIFIER = re.compile(r"([\w.]+)[.:]$")
# A plain word is a name where it stands as code does, and not where it stands in a sentence.
_AS_MEMBER = re.compile(r"(?:[\w)\]}][.:#@|]|[\s({]\.|::|->|\{[{%]-?\s*|\bimport\s+|\|\s*)$")
_AS_CALL = re.compile(r"""\(|[\w ,]*["']+\.split\(|\.[a-z_]\w""")
_OPENS_VALUE = re.compile(r"""(?:["'`]|[=\[,]\s*|:\s+|^\s*-\s+)$""")
_CLOSES_VALUE = re.compile(r"""["'`,\]]|\s*$""")


class Form(Enum):
    TEXT = auto()  # in a string, a template or a configuration
    PATH = auto()  # there, as a part of a file's path
    EXPORT_LIST = auto()
    UNPARSED = auto()
    MEMBER = auto()
    BARE_NAME = auto()
    LOCAL = auto()  # a bare name that the binder takes for a local variable


class Mention(NamedTuple):
    """`family` is that of an indexed file's language.

    In a text, `qualifier` is the dotted name before it, and `goes_on` says that a further name follows.
    """

    path: str
    line: int
    form: Form
    qualifier: str = ""
    family: str = ""
    goes_on: bool = False


def mentions(reader: Reader, names: Iterable[str]) -> dict[str, list[Mention]]:
    """Comments, documentation and prose do not count."""
    wanted = set(names)
    in_code = reader.kept(_known_mentions)
    if new := wanted - in_code.keys():
        in_code |= _in_code(reader, new)
    elsewhere = _in_other_files(reader, wanted) if wanted else {}
    return {name: in_code[name] + elsewhere.get(name, []) for name in wanted}


def is_compound(name: str) -> bool:
    """Whether a name has several words, and so is hardly written by chance."""
    return bool(_COMPOUND.search(name))


def by_file(files: Mapping[str, list[str]]) -> list[tuple[str, list[str]]]:
    """From the files of each word to the words of each file."""
    words = defaultdict(list)
    for word, paths in files.items():
        for path in paths:
            words[path].append(word)
    return sorted(words.items())


def _known_mentions(_: Reader) -> dict[str, list[Mention]]:
    return {}


def _in_code(reader: Reader, names: Collection[str]) -> dict[str, list[Mention]]:
    queries = (f'SELECT path, line, "column" FROM {table} WHERE {among("name", names)}' for table in _PLACE_TABLES)
    accounted = set(reader.rows(" UNION ALL ".join(queries)))
    found: dict[str, list[Mention]] = {name: [] for name in names}
    for path, present in by_file(code_texts(reader).holding(names)):
        document = Document(reader, path)
        for name in present:
            for start in offsets(document.data, name):
                if (path, document.line_at(start), document.column_at(start)) not in accounted:
                    found[name] += _judged(document, name, start)
    return found


def _judged(document: Document, name: str, start: int) -> Iterator[Mention]:
    part = document.part_at(start, start + len(name.encode()))
    if part in (Part.STRING, Part.MARKUP):
        yield from _in_text(document, name, start, document.family)
        return
    if part is Part.WHOLE_STRING:
        form = Form.TEXT
    elif part is Part.EXPORT_LIST:
        form = Form.EXPORT_LIST
    elif part not in (Part.MEMBER, Part.BARE_NAME):
        return
    elif document.is_partly_read:
        form = Form.UNPARSED
    elif part is Part.MEMBER:
        form = Form.MEMBER
    elif not document.rules.binds_bare_names:
        form = Form.BARE_NAME
    else:
        form = Form.LOCAL
    yield Mention(document.path, document.line_at(start), form, family=document.family)


def _in_other_files(reader: Reader, names: Collection[str]) -> dict[str, list[Mention]]:
    texts, comment = naming_texts(reader), re.compile(other_files().comment_lines)
    found: dict[str, list[Mention]] = defaultdict(list)
    for path, present in by_file(texts.holding(names)):
        text = Text(path, texts.data(path))
        for name in present:
            for start in offsets(text.data, name):
                if not comment.match(text.around(start, start)[0]):
                    found[name].extend(_in_text(text, name, start))
    return found


def _in_text(text: Text, name: str, start: int, family: str = "") -> Iterator[Mention]:
    before, after = text.around(start, start + len(name.encode()))
    if before.endswith(("/", "\\")) or after.startswith("/") or _FILE_ENDING.match(after):
        yield Mention(text.path, text.line_at(start), Form.PATH, family=family)
    elif _stands_as_code(before, name, after):
        qualifier = _QUALIFIER.search(before)
        goes_on = bool(re.match(r"[.:]\w", after))
        yield Mention(text.path, text.line_at(start), Form.TEXT, qualifier[1] if qualifier else "", family, goes_on)


def _stands_as_code(before: str, name: str, after: str) -> bool:
    if before.endswith("-") or (after.startswith("-") and after[1:2].isalnum()):
        return False
    if is_compound(name) or _AS_MEMBER.search(before) or _AS_CALL.match(after):
        return True
    is_tag = before.endswith("<") and name[0].isupper()
    return is_tag or bool(_OPENS_VALUE.search(before) and _CLOSES_VALUE.match(after))
