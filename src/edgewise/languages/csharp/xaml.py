"""XAML as far as it names the methods of its class, as in `Click="OnSave"`."""

import posixpath
import re

from edgewise.languages.generic.shapes import ROOT, Body, Interface, Typed, Use
from edgewise.syntax.facts import Definitions, Facts
from edgewise.workspace.source import Source

_CLASS = re.compile(r"""\bx:Class\s*=\s*["']([\w.]+)["']""")
_HANDLER = re.compile(
    r"""(?<![\w:])(?!Name\b|Text\b|Content\b|Header\b|Title\b)[A-Z][\w.]*\s*=\s*["']([^\W\d]\w*)["']"""
)


def xaml_facts(source: Source) -> Facts[Interface, Body]:
    definitions = Definitions(source.path, posixpath.basename(source.path).partition(".")[0], source.line_count)
    uses = []
    if named := _CLASS.search(source.text):
        receiver = (Typed((ROOT, *named[1].split("."))),)
        for number, line in enumerate(source.lines, 1):
            for handler in _HANDLER.finditer(line):
                place = number, handler.start(1) + 1, handler[1], source.path
                uses.append(Use("reference", *place, "", "", handler[1], receiver, tentative=True))
    return Facts(definitions.all, Interface({}, [], [], [], (), {}), Body(uses, {}))
