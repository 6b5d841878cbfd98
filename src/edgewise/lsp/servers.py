"""Language servers as data: one TOML file each, shipped or in the user's configuration folder.

No description is ever read from an indexed repository. docs/servers.md documents the format.
"""

import os
import re
import sys
import sysconfig
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from edgewise.errors import EdgewiseError, UsageError
from edgewise.workspace.settings import user_directory
from edgewise.workspace.source import Source, UnreadableError

_BESIDE_EDGEWISE = sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))


@dataclass(frozen=True)
class ServerSpec:
    name: str
    origin: Path
    languages: list[str]
    programs: list[str]
    default: bool = False
    second_opinion: bool = False
    launcher: str = ""
    arguments: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    language_ids: dict[str, str] = field(default_factory=dict)
    open_at_once: int = 16
    into_name: int = 0
    in_flight: int = 64
    start_seconds: float = 60
    warm_up_seconds: float = 0
    reads_bodies: bool = False
    needs_annotations: bool = False
    empty_errors: list[str] = field(default_factory=list)
    blind_hint: str = ""
    ready: dict[str, Any] = field(default_factory=dict)
    capabilities: dict[str, Any] = field(default_factory=dict)
    initialization_options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    trusted: dict[str, Any] = field(default_factory=dict)
    install: dict[str, Any] = field(default_factory=dict)

    @property
    def home(self) -> Path:
        """Where `edgewise servers install` puts this server."""
        return user_directory("XDG_CACHE_HOME", ".cache") / "servers" / self.name

    def find(self, root: Path | None) -> Path | None:
        """The program: installed by us, beside edgewise, or on PATH. One that the project supplies is passed over."""
        for folder in (str(self.home), str(self.home / "bin"), *_BESIDE_EDGEWISE, *search_path(root)):
            for program in self.programs:
                pattern = os.path.expanduser(program.replace("{python}", sys.executable))
                matches = sorted(Path(folder).glob(pattern)) if "*" in pattern else [Path(folder, pattern)]
                for path in matches:
                    if os.path.isfile(path) and os.access(path, os.X_OK):
                        return path
        return None

    def with_trust(self) -> "ServerSpec":
        return ServerSpec(**merged(vars(self), self.trusted))


def search_path(root: Path | None) -> list[str]:
    """PATH without the folders through which a project could get its own programs run."""
    folders = [folder for folder in os.environ.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]
    return [folder for folder in folders if root is None or not Path(os.path.realpath(folder)).is_relative_to(root)]


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def filled(template: Any, variables: Mapping[str, Any]) -> Any:
    """Put the variables in. A string that is one `{placeholder}` takes the variable's type; None drops the entry."""
    if isinstance(template, dict):
        return {key: value for key, inner in template.items() if (value := filled(inner, variables)) is not None}
    if isinstance(template, list):
        return [value for inner in template if (value := filled(inner, variables)) is not None]
    if not isinstance(template, str):
        return template
    if (whole := re.fullmatch(r"\{(\w+)\}", template)) and whole[1] in variables:
        return variables[whole[1]]
    return re.sub(r"\{(\w+)\}", lambda match: str(variables.get(match[1], match[0])), template)


def known_servers() -> dict[str, ServerSpec]:
    """Every described server by name. The user's files come first, and replace shipped ones of the same name."""
    folder = user_directory("XDG_CONFIG_HOME", ".config") / "language_servers"
    own = {path.stem: _read(path, checked=True) for path in sorted(folder.glob("*.toml"))}
    return own | {name: spec for name, spec in _shipped().items() if name not in own}


def choose_servers(names: tuple[str, ...]) -> dict[str, ServerSpec]:
    """The server of each language: a named one, or else its default."""
    known = {name: spec for name, spec in known_servers().items() if not spec.second_opinion}
    for name in names:
        if name not in known:
            raise UsageError(f"no language server is called {name!r}; the known ones are {', '.join(sorted(known))}")
    chosen: dict[str, ServerSpec] = {}
    for spec in sorted(known.values(), key=lambda spec: (spec.name not in names, not spec.default)):
        for language in spec.languages:
            chosen.setdefault(language, spec)
    return chosen


def second_opinions() -> dict[str, ServerSpec]:
    """For some languages, a slower server for what the first leaves open."""
    specs = [spec for spec in known_servers().values() if spec.second_opinion]
    return {language: spec for spec in reversed(specs) for language in spec.languages}


@cache
def _shipped() -> dict[str, ServerSpec]:
    package = Path(__file__).parents[1]
    in_wheel, in_checkout = package / "language_servers", package.parents[1] / "language_servers"
    folder = in_wheel if in_wheel.is_dir() else in_checkout
    return {path.stem: _read(path, checked=False) for path in sorted(folder.glob("*.toml"))}


def _read(path: Path, *, checked: bool) -> ServerSpec:
    try:
        table = tomllib.loads(Source(path.name, path.read_bytes()).text)
        spec = ServerSpec(path.stem, path, **table)
        if checked:
            import msgspec

            for variant in (spec, spec.with_trust()):
                msgspec.convert(vars(variant), ServerSpec, dec_hook=lambda _, value: value)
    except (OSError, ValueError, TypeError, UnreadableError) as error:
        cause = str(error).removeprefix("ServerSpec.__init__() ").replace("positional argument", "key")
        raise EdgewiseError(f"{path} does not describe a server: {cause}") from error
    return spec
