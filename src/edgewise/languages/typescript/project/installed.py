"""Which of the declared dependencies are not installed."""

import posixpath

from edgewise.languages.base import MissingDependencies
from edgewise.languages.typescript.project.layout import Layout, installed_in, read_json, table_of
from edgewise.workspace.files import ProjectFiles, folders_above

_INSTALLERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


def missing_dependencies(layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
    """Optional and peer dependencies need not be there, nor those of packages that only a test or an example has."""
    own = {package.name for package in layout.packages.values()}
    installed = {folder: set(installed_in(files, folder)) for folder in {"", *layout.packages}}
    missing: set[str] = set()
    for folder, package in layout.packages.items():
        if package.linked or "/" not in folder:
            manifest = read_json(files, posixpath.join(folder, "package.json"))
            wanted = {name for key in ("dependencies", "devDependencies") for name in table_of(manifest.get(key))}
            missing |= wanted.difference(own, *(installed.get(above, ()) for above in folders_above(f"{folder}/")))
    if not missing:
        return None
    installer = next((name for lock, name in _INSTALLERS.items() if (files.root / lock).exists()), "npm")
    return MissingDependencies(sorted(missing), f"{installer} install")
