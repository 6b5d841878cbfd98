"""The `[options]` of a language.toml: the little that a query cannot say."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class Dialect:
    """docs/languages.md says what each option means."""

    grammar: str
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
    reopens: bool = False
    overloads: bool = False
    clauses: bool = False
    ordered: bool = False
    uniform_calls: bool = False
    constructors: str = "(?!)"
    optional_parameter: str = "=(?!>)"
    uncounted_argument: str = ""
    selectors: list[str] = field(default_factory=list)
    module_paths: list[str] = field(default_factory=lambda: ["{}"])
    manifest: dict[str, str] = field(default_factory=dict)

    @cached_property
    def words(self) -> re.Pattern[str]:
        return re.compile(self.word)

    @cached_property
    def separators(self) -> re.Pattern[str]:
        return re.compile(rf"\s*(?:{self.separator})\s*")

    def key(self, name: str) -> str:
        """A name as it is looked up."""
        return name.lower() if self.ignore_case else name

    def constructs(self, name: str) -> bool:
        return re.fullmatch(self.constructors, name) is not None
