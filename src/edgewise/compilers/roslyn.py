"""Builds our Roslyn program with the C# compiler of a .NET SDK. MSBuild and NuGet are never run."""

import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from edgewise.compilers.building import built_once, compile_with
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers

_INSTALL = "`edgewise servers install csharp` brings one"
_ROSLYN = ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll")


def environment() -> dict[str, str]:
    return {**os.environ, **known_servers()["roslyn"].environment}


def built(dotnet: Path) -> Path:
    """The program for this SDK, in the user's cache. It is built, in a few seconds, when first needed."""
    home = dotnet.resolve().parent
    compiler = _newest(home, "sdk/*/Roslyn/bincore/csc.dll")
    sources = sorted(Path(__file__).with_name("roslyn_server").glob("*.cs"))
    return built_once(compiler, sources, lambda draft: _compile(dotnet, compiler, sources, draft)) / "server.dll"


def write_project(file: Path, root: Path, sources: Sequence[str], projects: Sequence[str]) -> None:
    """What the program is to read: it searches no folder of the project itself."""
    file.write_text(json.dumps({"root": str(root), "sources": list(sources), "projects": list(projects)}))


def packages_folder() -> Path:
    return Path(os.environ.get("NUGET_PACKAGES") or Path.home() / ".nuget" / "packages")


def _compile(dotnet: Path, compiler: Path, sources: Sequence[Path], folder: Path) -> None:
    library = _newest(dotnet.resolve().parent, "packs/Microsoft.NETCore.App.Ref/*/ref/net*")
    references = [*sorted(library.glob("*.dll")), *(compiler.with_name(name) for name in _ROSLYN)]
    options = ["-nologo", "-optimize", "-nullable:enable", "-out:server.dll", *(f'-r:"{dll}"' for dll in references)]
    command = [str(dotnet), str(compiler), *options, *(f'"{source}"' for source in sources)]
    compile_with(command, folder, environment(), f"it needs the .NET SDK 8 or later; {_INSTALL}")
    for name in _ROSLYN:
        (folder / name).symlink_to(compiler.with_name(name))
    (folder / "server.runtimeconfig.json").write_bytes(compiler.with_name("csc.runtimeconfig.json").read_bytes())


def _newest(home: Path, pattern: str) -> Path:
    found = sorted(home.glob(pattern), key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])
    if not found:
        raise EdgewiseError(f"needs a .NET SDK, and {home} has none; {_INSTALL}")
    return found[-1]


if __name__ == "__main__":
    try:
        os.execv(sys.argv[1], [sys.argv[1], str(built(Path(sys.argv[1]))), *sys.argv[2:]])
    except (EdgewiseError, OSError) as failure:
        sys.exit(str(failure))
