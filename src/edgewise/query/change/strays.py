"""Warnings for what reaches code by a path or a URL, and may have been led astray by a change."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from edgewise.frameworks.patterns import UNFOLLOWED
from edgewise.query.change.changes import Diff
from edgewise.query.denials.documents import Text
from edgewise.query.denials.mentions import Form, Mention, is_compound, mentions
from edgewise.query.reader import Reader, among
from edgewise.query.texts import code_texts, naming_texts
from edgewise.wording import counted, first_few

_QUOTED_NAME = re.compile(r"""["']([\w-]+)["']""")


def named_files(reader: Reader, gone: Iterable[str]) -> list[str]:
    """For each file that is gone, the strings and templates that still spell its path, or the end of it."""
    names = {path: posixpath.basename(path) for path in sorted(gone)}
    found = mentions(reader, names.values())
    warnings = []
    for path, name in names.items():
        places = [f"{each.path}:{each.line}" for each in found[name] if _spells(reader, each, path)]
        if places:
            warnings.append(f"{path} is gone, and is still named in {first_few(list(dict.fromkeys(places)))}")
    return warnings


class Strays:
    """The requests that no route takes, if a change may have moved one. Some may have led nowhere before it.

    `loaded` are the files whose loading has changed, and `sources` the symbols that make those requests.
    """

    def __init__(self, reader: Reader, diff: Diff, loaded: Collection[str]) -> None:
        self.sources: list[str] = []
        self.warnings: list[str] = []
        declaring = {path for (path,) in reader.rows("SELECT DISTINCT path FROM route_rows")}
        if not declaring:
            return
        edited = {change.path for change in diff.changes if change.change != "added"}.intersection(loaded)
        for path in sorted(edited & declaring):
            self.warnings += _lost_names(reader, diff, path)
        # A prefix may be given where a file of routes is imported.
        query = f"SELECT DISTINCT target_path FROM edges WHERE kind = 'import' AND {among('path', edited)}"
        imported = {path for (path,) in reader.rows(query)}
        may_be_gone = any(each.kind == "module" or "decorated" in each.traits for each in diff.gone)
        if may_be_gone or declaring & (edited | imported):
            self._add_requests(reader)

    def _add_requests(self, reader: Reader) -> None:
        query = """SELECT DISTINCT path, line, source FROM edge_rows
            WHERE kind = 'dispatch' AND outcome = 'unresolved' AND target IS DISTINCT FROM ? ORDER BY ALL"""
        if rows := reader.rows(query, UNFOLLOWED):
            self.sources = [source for _, _, source in rows]
            places = first_few([f"{path}:{line}" for path, line, _ in rows])
            requests = counted(len(rows), "request")
            self.warnings.append(f"a route may have changed, and none is found for {requests}: {places}")


def _lost_names(reader: Reader, diff: Diff, path: str) -> Iterator[str]:
    """The strings that a file of routes no longer has and other text still does, such as a route's name."""
    earlier = (diff.before.get(path) or b"").decode("utf-8", "replace")
    lost = set(_QUOTED_NAME.findall(earlier)) - set(_QUOTED_NAME.findall("\n".join(diff.lines(path))))
    for name, found in sorted(mentions(reader, filter(is_compound, lost)).items()):
        if places := [f"{each.path}:{each.line}" for each in found if each.form is Form.TEXT]:
            yield f"{name} is gone from {path}, and is still named in {first_few(list(dict.fromkeys(places)))}"


def _spells(reader: Reader, mention: Mention, path: str) -> bool:
    if mention.form not in (Form.TEXT, Form.PATH):
        return False
    texts = code_texts(reader) if mention.family else naming_texts(reader)
    line = Text(mention.path, texts.data(mention.path)).lines(mention.line, mention.line)
    spelled = (each.lstrip("./") for each in re.findall(r"[\w./@-]+", line))
    return any(each and (f"/{path}".endswith(f"/{each}") or each.endswith(f"/{path}")) for each in spelled)
