"""How each language lets code be reached without a site, read from its `reflection.toml`.

The file of the generic language holds the defaults. Most values are regular expressions; an empty one matches nothing.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from edgewise.languages.catalog import family_of, specs


@dataclass(frozen=True)
class Publication:
    """What tells a library from an application, in the manifest nearest to a file and in the files beside it.

    A library whose manifest is `closed` offers only its `front_files`, and the modules that their lines of `reexports`
    pass on.
    """

    manifests: Sequence[str] = ()
    application: str = ""
    library: str = ""
    library_files: Sequence[str] = ()
    program_files: Sequence[str] = ()
    otherwise_application: bool = False
    closed: str = ""
    front_files: str = ""
    reexports: str = ""


@dataclass(frozen=True)
class OtherFiles:
    """Of the files that are not indexed, the paths of `prose` name no code, unless they are `templates` too.

    The text of `secrets` is never shown. Generated code is told by its path or by its first lines.
    """

    prose: str
    templates: str
    comment_lines: str
    secrets: str
    generated_paths: str
    generated_heads: str


@dataclass(frozen=True)
class Reflection:
    # The syntax tree. `grammars` gives the grammar for each suffix, or for all under the empty one. A file without a
    # grammar is searched as a template is.
    grammars: Mapping[str, str]
    comments: str  # node types
    strings: str  # node types
    declarations: str  # the node types whose `name` or `declarator` is being declared
    member_marks: Sequence[str]  # the tokens that stand before a member's name
    members: str = ""  # node types that name a member without such a token
    statements: Sequence[str] = ()  # a string that is the child of one of these is documentation
    export_lists: str = ""  # the start of a top-level statement whose strings only say what is exported
    binds_bare_names: bool = False  # a bare name without a site is surely a local

    # Reflection. The lists of patterns are for one line each, and their group `on` is what is looked into. Without it
    # that is the module, and with the group `own` the object itself. The group `name` starts the name's expression,
    # and the group `calls` says that what is found is called at once.
    reachable: str = "."  # the start of the names that a string can stand for
    holes: str = ""  # the variable part of a string that is put together
    reflects: str = ""  # a file with this may look such a string up
    own_object: Sequence[str] = ()
    may_look: str = ""  # a quick test that every line passes which one of the lists below matches
    lookups: Sequence[str] = ()  # one member, by a name that is computed
    listings: Sequence[str] = ()  # all members
    field_listings: Sequence[str] = ()  # all members, but of a class only the fields
    subtype_searches: Sequence[str] = ()
    subtype_tests: Sequence[str] = ()  # these are searches in a file that reflects
    registering_members: Sequence[str] = ()  # a type with such a member learns of its subtypes
    registering_types: str = ""  # and so does one with such a signature
    makes_types: str = ""  # a line that may derive a type from a value

    # Code outside the project.
    private: str = ""  # the signature of what it cannot reach
    called_by_name: str = ""  # the methods that libraries call on any object
    inherits: bool = True  # False where a base reaches only the members that are said to override its own
    bases: Mapping[str, str] = field(default_factory=dict)  # a library's types that call just these members
    called_from_other_languages: bool = False
    augmenting: str = ""  # a text that ends inside a block whose interfaces add to a library's
    special: str = ""  # the names that the language itself reads
    loaded_files: str = ""  # the paths that tools load by convention
    hooked_files: str = ""  # the same, where of the functions only the `file_hooks` are called
    file_hooks: str = ""
    hooks: Mapping[str, str] = field(default_factory=dict)  # by a pattern of bases' full names, the methods they call
    exports_explicitly: bool = False  # whoever loads a file gets only what it marks as exported
    serialisers: Sequence[str] = ()  # functions that read every field of what they are given
    read_by_value: Sequence[str] = ()  # library bases whose fields a call of the type may reach without a name
    serialised: str = ""  # the signature of a field that is marked for one
    inert_decorators: Sequence[str] = ()  # those of a type that neither register it nor read its fields
    publication: Publication = Publication()

    def grammar_of(self, path: str) -> str | None:
        return self.grammars.get(Path(path).suffix.lower()) or self.grammars.get("")


def finds(pattern: str, text: str | None) -> bool:
    return bool(pattern and text and re.search(pattern, text))


def is_one_of(pattern: str, name: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, name))


@cache
def reflection(language: str) -> Reflection:
    spec = specs()[family_of(language)]
    values = {"grammars": {"": spec.options.get("grammar", spec.name)}, **_read("generic"), **_read(spec.name)}
    del values["other_files"]
    values["publication"] = Publication(**values.get("publication", {}))
    return Reflection(**values)


@cache
def other_files() -> OtherFiles:
    return OtherFiles(**_read("generic")["other_files"])


@cache
def _read(folder: str) -> dict[str, Any]:
    file = Path(__file__).parent / folder / "reflection.toml"
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
