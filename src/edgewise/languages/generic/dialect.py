"""The `[options]` of a language.toml: the little that a query cannot say."""

import re
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Literal

from edgewise.languages.spec import LanguageSpec

_NEVER = "(?!)"


@dataclass(frozen=True)
class Dialect:
    """docs/languages.md says what each option means."""

    grammar: str
    repairs: list[list[str]] = field(default_factory=list)
    rescues: list[str] = field(default_factory=list)
    skipped: str = _NEVER

    # Names
    top_level: Literal["global", "file", "file-name"] = "global"
    word: str = r"[\w$@]+"
    separator: str = r"[?!]*\."
    joiner: str = "."
    namespace_joiner: str = ""
    ignore_case: bool = False
    self_words: list[str] = field(default_factory=list)
    super_words: list[str] = field(default_factory=list)
    implicit_self: bool = False
    nested_namespaces: bool = False
    module_qualifiers: bool = False
    separate_names: bool = False
    separate_statics: bool = False
    generic_arity: bool = False
    reopens: bool = False
    clauses: bool = False
    ordered: bool = False
    selectors: list[str] = field(default_factory=list)

    # Calls
    overloads: bool = False
    uniform_calls: bool = False
    uniform_access: bool = False
    method_values: bool = False
    explicit_overrides: bool = False
    constructors: str = _NEVER
    call_operator: str = ""
    passing: Literal["", "position", "either", "label"] = ""
    takes_extra_arguments: bool = False
    optional_parameter: str = "=(?!>)"
    keyword_argument: str = _NEVER
    spread_argument: str = r".*\.\.\.$"
    uncounted_argument: str = _NEVER

    # Types
    declared_results: bool = False
    smart_casts: bool = False
    documented: dict[str, str] = field(default_factory=dict)
    literals: dict[str, str] = field(default_factory=dict)
    class_literal: str = _NEVER
    primitives: list[str] = field(default_factory=list)
    widening: list[str] = field(default_factory=list)
    top_types: list[str] = field(default_factory=list)
    element_members: list[str] = field(default_factory=list)
    same_members: list[str] = field(default_factory=list)
    class_member: str = ""
    identity_members: list[str] = field(default_factory=list)

    # Imports
    module_paths: list[str] = field(default_factory=lambda: ["{}"])
    manifest: dict[str, str] = field(default_factory=dict)
    libraries: str = _NEVER
    common_names: frozenset[str] = frozenset()
    universal_names: list[str] = field(default_factory=list)

    @cached_property
    def words(self) -> re.Pattern[str]:
        return re.compile(self.word)

    @cached_property
    def separators(self) -> re.Pattern[str]:
        return re.compile(rf"\s*(?:{self.separator})\s*")

    @cached_property
    def literal(self) -> re.Pattern[str]:
        """The group that matches has the name of the literal's type."""
        groups = (f"(?P<{name}>{pattern})" for name, pattern in self.literals.items())
        return re.compile("|".join(groups) or _NEVER, re.DOTALL)

    def key(self, name: str) -> str:
        """A name as it is looked up."""
        return name.lower() if self.ignore_case else name

    def constructs(self, name: str) -> bool:
        return re.fullmatch(self.constructors, name) is not None


def dialect_of(spec: LanguageSpec) -> Dialect:
    """Its other options are for the core. `common.txt` has the names of the members of its library's main types."""
    own = {each.name for each in fields(Dialect)}
    common = spec.folder / "common.txt"
    lines = common.read_text("utf-8").splitlines() if common.exists() else []
    names = frozenset(name for line in lines if not line.startswith("#") for name in line.split())
    options = {name: value for name, value in spec.options.items() if name in own}
    return Dialect(**{"grammar": spec.name, "common_names": names, **options})
