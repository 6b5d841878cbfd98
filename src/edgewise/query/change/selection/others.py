"""The project's files that are no source, and that a program may read: templates, manifests, settings and data."""

import re

from edgewise.query.texts import Texts

_LARGEST_FILE = 256 * 1024
_FOR_PEOPLE = re.compile(
    r"""\.(md|markdown|rst|adoc|asciidoc)$ | (^|/)(docs?|\.github|\.vscode|\.idea|\.claude|__pycache__)/
    | (^|/)(licen[cs]e|copying|notice|authors|readme|changelog|changes|history|codeowners)(\.txt)?$
    | (^|/)\.(gitignore|gitattributes|gitmodules|editorconfig|mailmap|pre-commit-config\.yaml|gitlab-ci\.yml)$""",
    re.IGNORECASE | re.VERBOSE,
)
# Lists of files that tools write, which name everything and load nothing.
_INVENTORIES = ("SOURCES.txt", "PKG-INFO", "RECORD", "MANIFEST.in", ".lock", "-lock.json", "-lock.yaml", ".map")


def is_prose(path: str) -> bool:
    """Whether a file is for people or their tools, so that tests read it only if some code names it."""
    return _FOR_PEOPLE.search(path) is not None


def readable(files: Texts) -> dict[str, str]:
    """The text of those that may name code for a program."""
    paths = (path for path in files.paths if not is_prose(path) and not path.endswith(_INVENTORIES))
    found = {path: files.data(path) for path in paths}
    return {path: data.decode() for path, data in found.items() if len(data) <= _LARGEST_FILE}
