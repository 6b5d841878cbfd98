"""The modules that a project requires and that are not in Go's module cache. Nothing is run."""

import os
import posixpath
import re
from pathlib import Path

from edgewise.languages.go.layout import Layout, directives
from edgewise.workspace.files import ProjectFiles

_MOST_WATCHED = 200


def missing_modules(layout: Layout, files: ProjectFiles) -> list[str]:
    """The direct requirements only: of the others, the go command fetches just those that a build needs."""
    cache, missing = _module_cache(), {}
    for folder, module in layout.modules.items():
        if any((files.root / place / "vendor/modules.txt").is_file() for place in (folder, module.workspace or folder)):
            continue
        manifest = files.text(posixpath.join(folder, "go.mod")) or ""
        lines = list(directives(re.sub(r"(?m)^.*//\s*indirect.*$", "", manifest)))
        replaced = {words[0]: words[words.index("=>") + 1 :] for _, words in lines if "=>" in words}
        for verb, words in lines:
            wanted = replaced.get(words[0], words)
            if verb == "require" and words[0] not in module.sees and len(wanted) == 2:
                # The cache spells an upper-case letter as `!` and the lower-case one.
                place = cache / re.sub(r"[A-Z]", lambda letter: f"!{letter[0].lower()}", "@".join(wanted))
                if not os.path.isdir(place):
                    missing[words[0]] = place
    for place in list(missing.values())[:_MOST_WATCHED]:
        files.depend_on(place)
    return sorted(missing)


def _module_cache() -> Path:
    gopath = os.environ.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go"
    return Path(os.environ.get("GOMODCACHE") or Path(gopath, "pkg/mod"))
