"""What a language's `language.toml` says."""

import fnmatch
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class LanguageSpec:
    """A `language.toml`.

    Languages of one `family` can refer to each other, and share the implementation in the family's folder.
    `included` are extensions that several languages use: such a file counts only where the project has other files of
    the family, and is of another language if it starts with that one's `opening`. Where `only_with` is given, a file
    counts only if this regular expression is found in it; of several such languages, the first by name takes it.
    `interpreters` are the programs that a script without an extension may name in its first line.
    `project_files` are patterns for the names of files that shape the layout or the server's answers.
    `dependencies` are patterns, from the root or a project file's folder, for places that change when packages are
    installed. `sees_neighbours` says that a file uses the others of its folder without an import. `sees` names
    other families whose postings it reads, and whose symbols may be its targets. `options` is for the implementation.
    """

    name: str
    folder: Path
    family: str
    extensions: list[str]
    file_names: list[str] = field(default_factory=list)
    included: list[str] = field(default_factory=list)
    opening: str = ""
    only_with: str = ""
    interpreters: list[str] = field(default_factory=list)
    sees_neighbours: bool = False
    sees: list[str] = field(default_factory=list)
    project_files: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def is_project_file(self, path: str) -> bool:
        parts = path.split("/")
        return any(fnmatch.fnmatchcase("/".join(parts[-1 - each.count("/") :]), each) for each in self.project_files)
