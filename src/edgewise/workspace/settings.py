"""Settings from `edgewise.toml` or `[tool.edgewise]`. They come from the repository, so none names a command."""

import os
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from edgewise.errors import EdgewiseError
from edgewise.workspace.source import UnreadableError, read_source


@dataclass(frozen=True)
class Settings:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    frameworks: tuple[str, ...] = ()
    max_file_megabytes: float = 32
    max_nesting: float = 5000
    file_seconds: float = 60
    server_start_seconds: float | None = None
    request_seconds: float = 30
    refresh_seconds: float = 10
    sql_seconds: float = 30
    sql_megabytes: float = 1024


def load_settings(root: Path) -> Settings:
    if os.path.lexists(root / "edgewise.toml"):
        table = _parse("edgewise.toml", _text(root, "edgewise.toml"))
        return _checked("edgewise.toml", _own_table(table) or table)
    try:
        text = _text(root, "pyproject.toml")
    except EdgewiseError:
        return Settings()
    # A broken pyproject.toml is our concern only if it may hold our settings.
    if "tool.edgewise" not in text:
        return Settings()
    return _checked("pyproject.toml [tool.edgewise]", _own_table(_parse("pyproject.toml", text)) or {})


def user_directory(variable: str, default: str) -> Path:
    """Our folder under an XDG base directory, such as `XDG_CACHE_HOME` with its default `.cache`."""
    base = os.environ.get(variable, "")
    return (Path(base) if os.path.isabs(base) else Path.home() / default) / "edgewise"


def _text(root: Path, name: str) -> str:
    try:
        return read_source(root, name).text
    except UnreadableError as error:
        raise EdgewiseError(f"{name}: {error}") from error


def _parse(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EdgewiseError(f"{name} is not valid TOML: {error}") from error


def _own_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("edgewise") if isinstance(tools, dict) else None


def _checked(origin: str, table: Any) -> Settings:
    if not isinstance(table, dict):
        raise EdgewiseError(f"{origin} must be a table")
    defaults = {field.name: field.default for field in fields(Settings)}
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in defaults:
            raise EdgewiseError(f"{origin}: unknown setting {key!r}; the settings are {', '.join(defaults)}")
        if isinstance(defaults[name], tuple):
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise EdgewiseError(f'{origin}: {key} must be a list of patterns, such as ["docs/"], not {value!r}')
            value = tuple(value)
        elif isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1e6:
            raise EdgewiseError(f"{origin}: {key} must be a number above 0 and at most 1,000,000, not {value!r}")
        values[name] = value
    return Settings(**values)
