"""How a language's code is loaded and its tests are run, from its `testing.toml`."""

import re
import tomllib
from functools import cache

import msgspec
from msgspec import Struct

from edgewise.languages.catalog import family_of, specs


class Pattern:
    """A regular expression, or several of which any may match. The empty list matches nothing."""

    def __init__(self, written: str | list[str] | None = None) -> None:
        alternatives = [written] if isinstance(written, str) else written or ["(?!)"]
        self._is_given = bool(written)
        self.written = "|".join(f"(?:{each})" for each in alternatives)
        compiled = re.compile(self.written)
        self.fullmatch, self.search, self.finditer = compiled.fullmatch, compiled.search, compiled.finditer
        self.sub = compiled.sub

    def __bool__(self) -> bool:
        return self._is_given

    def captured(self, text: str) -> list[str]:
        """What the group of each match holds, or the empty text where there is none."""
        return [match[match.lastindex] if match.lastindex else "" for match in self.finditer(text)]


_NOTHING = Pattern()


class Syntax(Struct, frozen=True, forbid_unknown_fields=True):
    """What it takes to tell a change of code from one of comments or imports.

    `grammars` are by extension, where the language's own does not serve. `imports` and `docstrings` are kinds of
    node. A comment is code if it starts with one of the `directives`, or if its file holds `code_in_comments`.
    """

    grammars: dict[str, str] = {}
    imports: list[str] = []
    docstrings: list[str] = []
    directives: tuple[str, ...] = ("#!",)
    code_in_comments: str = ""


class Conventions(Struct, frozen=True, forbid_unknown_fields=True):
    """A `testing.toml`. The defaults are for a language that has none, and take the least for granted."""

    # The runner's files. A pattern of paths is searched for in `/` and the path.
    test_files: Pattern = _NOTHING
    """Files that the runner takes, unless they hold no test and others import them."""
    files_with_tests: Pattern = _NOTHING
    """Files that the runner takes if they hold a test."""
    marked_files: bool = True
    """Whether to go by what the language marks as tests and as their files."""
    test_calls: Pattern = _NOTHING
    """Names whose call declares a test."""
    test_decorators: Pattern = _NOTHING
    test_names: Pattern = _NOTHING
    """With `test_decorators`, what makes a function a test, unless the language's marks are gone by."""
    shared_files: Pattern = _NOTHING
    """Files that the runner loads for every test in their folder or below."""
    settings_files: Pattern = _NOTHING
    """Files that configure the runner or the build."""
    file_settings: Pattern = _NOTHING
    """In those, captures further patterns for the names of test files."""
    setup_settings: Pattern = _NOTHING
    """In those, captures the modules to load before every test."""
    examples: Pattern = _NOTHING
    """In a file's text, captures the code of the examples in its docs, which the runner takes for tests."""
    example_settings: Pattern = _NOTHING
    """If given, it does so only where its settings hold this."""

    # What the runner calls.
    fixtures: Pattern = _NOTHING
    """Decorators of functions that tests ask for by name."""
    automatic_fixtures: Pattern = _NOTHING
    """In the decorators' text, says that no test has to ask."""
    case_methods: Pattern = _NOTHING
    """Names of the methods that it calls on a class among the tests. Without it, it may call any."""
    case_bases: Pattern = _NOTHING
    """Its own types, which call only those."""
    run_on_load: Pattern = _NOTHING
    """Names of top-level functions that run once their file is loaded."""

    # Loading.
    package_file: str = ""
    """The name of the file that is loaded before the others in its folder and below."""
    folder_files: Pattern = _NOTHING
    """Names of the files that stand for their folder."""
    folder_is_package: bool = False
    autoloaded: bool = True
    """Whether any word may mean a top-level symbol of any file, with no import."""
    not_on_load: Pattern = _NOTHING
    """Lines that start an indented block which runs only when the file is the program."""
    whole_imports: Pattern = _NOTHING
    """Lines whose import hands over a module as a value."""
    loaders: Pattern = _NOTHING
    """In code, loads a module whose name is worked out."""
    listings: Pattern = _NOTHING
    """In code, goes through the members of any object. Without it, whatever loads a module may use all of it."""
    plugins: Pattern = _NOTHING
    """In a manifest, a line that offers code under a key, which it captures."""
    plugin_loaders: Pattern = _NOTHING
    """In code, loads such plug-ins: all of them, unless its function also has one of the `plugin_choices`."""
    plugin_choices: Pattern = _NOTHING
    hosts: Pattern = _NOTHING
    """In code, starts something that finds the project's modules by itself."""
    hosts_in_tests: Pattern = _NOTHING
    """The same, where the code is a test's or its helper's."""
    only_loaded: Pattern = _NOTHING
    """Files that a framework loads for what they register, and from which it takes nothing."""
    helpers_are_loaded: bool = True
    """Whether the runner may load a test's helper that nothing imports or names."""

    # Handlers. Without `requests`, a route's handler runs wherever it is declared.
    requests: Pattern = _NOTHING
    """Lines that make a request."""
    requests_in_tests: Pattern = _NOTHING
    any_request: Pattern = _NOTHING
    """Lines that may lead to any route, whatever edge they have."""
    commands: Pattern = _NOTHING
    """Decorators that make a command, which runs only when it is invoked."""
    declarations: Pattern = _NOTHING
    """Lines that only hand a command, or a type with a served base, to the framework."""
    invocations: Pattern = _NOTHING
    served_bases: Pattern = _NOTHING
    """Libraries' types whose subtypes the framework uses only to answer a request."""
    command_files: Pattern = _NOTHING
    """Files that run when their name is given, or one of the `command_listers`."""
    command_listers: list[str] = []
    called_by_word: Pattern = _NOTHING
    """Decorators of functions that a template calls by their name, or by one that the decorator is given."""

    # Escapes.
    types_make_instances: bool = True
    """Whether to name a type in a declaration may be enough to have an instance of it."""
    type_tests: Pattern = _NOTHING
    """Code that names a type, and makes no instance."""
    plain: Pattern = _NOTHING
    """Decorators and functions, by resolved name, that keep nothing of what they are given."""
    harmless_uses: Pattern = _NOTHING
    """In a decorator, code that keeps nothing of what it names. Without it, every decorator keeps its function."""
    inert_bases: Pattern = _NOTHING
    """Libraries' types that call no method of a subtype, apart from the special ones."""
    inert_values: Pattern = _NOTHING
    """Variables that list names without using them."""
    implicit_methods: Pattern = _NOTHING
    """Names of methods that a library or the runner may call on any object."""
    registering_types: Pattern = _NOTHING
    """In a type's head, or as the name of its member, says that it sees each subtype being defined."""
    subtype_listers: list[str] = []
    reflection: Pattern = _NOTHING
    """In code, looks up a member whose name is worked out. Captures the object; without one it is the module."""
    self_words: list[str] = []

    # Text.
    markup_files: Pattern = _NOTHING
    """Indexed files that may also be templates, which code in another language reads."""
    quotes: str = "\"'"
    comments: tuple[str, ...] = ("//", "/*", "* ", "# ")
    syntax: Syntax = Syntax()


@cache
def conventions(language: str) -> Conventions:
    file = specs()[family_of(language)].folder / "testing.toml"
    table = tomllib.loads(file.read_text()) if file.exists() else {}
    return msgspec.convert(table, Conventions, dec_hook=lambda _, written: Pattern(written))
