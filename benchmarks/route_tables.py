"""Asks the real frameworks for the routes of the small applications that the tests index.

    python benchmarks/route_tables.py [FRAMEWORK ...]

It rewrites tests/frameworks/applications/NAME.txt or NAME.json. It needs npm, Go and Cargo; Debian's `ruby-railties`
and `php-laravel-framework`; `edgewise servers install csharp`; and on the PATH a `dotnet` with ASP.NET, such as
conda-forge's `dotnet-aspnetcore`. Python's frameworks are asked by the tests themselves.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from corpora import command

from edgewise.accuracy.routes import Served, served_routes
from edgewise.compilers import roslyn
from edgewise.lsp.servers import known_servers

_DRIVERS = Path(__file__).with_suffix("").absolute()
_APPLICATIONS = _DRIVERS.parents[1] / "tests" / "frameworks" / "applications"


def rails(copy: Path) -> str:
    return command("ruby", _DRIVERS / "rails.rb", folder=copy)


def laravel(copy: Path) -> str:
    return command("php", _DRIVERS / "laravel.php", folder=copy)


def aspnet(copy: Path) -> str:
    dotnet = known_servers()["roslyn"].find(copy)
    if dotnet is None:
        raise SystemExit("no .NET SDK was found")
    home, program = dotnet.resolve().parent, copy / "Program.cs"
    program.write_text(program.read_text().replace("app.Run()", "app.Print()"))
    references = [f"-r:{dll}" for dll in home.glob("packs/Microsoft.*Core.App.Ref/*/ref/*/*.dll")]
    compiler, sources = max(home.glob("sdk/*/Roslyn/bincore/csc.dll")), [*copy.rglob("*.cs"), _DRIVERS / "aspnet.cs"]
    command(dotnet, compiler, "-out:app.dll", *references, *sources, folder=copy, environment=roslyn.environment())
    framework = {"name": "Microsoft.AspNetCore.App", "version": "8.0.0", "rollForward": "LatestMajor"}
    (copy / "app.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
    return command("dotnet", "app.dll", folder=copy, environment=roslyn.environment())


def in_node(copy: Path) -> list[Served]:
    command("npm", "install", "--ignore-scripts", folder=copy)
    if copy.name == "nextjs":
        command("npx", "next", "build", folder=copy, environment=os.environ | {"NEXT_TELEMETRY_DISABLED": "1"})
    if copy.name == "nestjs":
        command("npx", "tsc", folder=copy)
    programs = {"nextjs": str(_DRIVERS / "nextjs.cjs"), "nestjs": "dist/main.js"}
    return served_routes(copy, ["node", programs.get(copy.name, "app.js")])


def in_go(copy: Path) -> list[Served]:
    shutil.copy(_DRIVERS / f"{copy.name}.go", copy / "main.go")
    command("go", "mod", "tidy", folder=copy)
    return served_routes(copy, ["env", "GIN_MODE=release", "go", "run", "."])


def in_rust(copy: Path) -> list[Served]:
    shutil.copy(_DRIVERS / f"{copy.name}.rs", copy / "src" / "main.rs")
    return served_routes(copy, ["cargo", "run", "--quiet"])


_PRINTING = {"rails": rails, "laravel": laravel, "aspnet": aspnet}
_SERVING = {
    **dict.fromkeys(("express", "fastify", "nestjs", "nextjs"), in_node),
    **dict.fromkeys(("gin", "chi", "net-http"), in_go),
    "axum": in_rust,
}


def record(name: str, copy: Path) -> None:
    if name in _PRINTING:
        lines = set(_PRINTING[name](copy).splitlines(keepends=True))
        (_APPLICATIONS / f"{name}.txt").write_text("".join(sorted(lines)))
    else:
        rows = ",\n".join(map(json.dumps, _SERVING[name](copy)))
        (_APPLICATIONS / f"{name}.json").write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    for framework in sys.argv[1:] or [*_PRINTING, *_SERVING]:
        with tempfile.TemporaryDirectory() as scratch:
            record(framework, shutil.copytree(_APPLICATIONS / framework, Path(scratch).resolve() / framework))
