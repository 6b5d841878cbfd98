"""Asks the real Rails, Laravel and ASP.NET for the routes of the small applications that the tests index.

    python benchmarks/route_tables.py [rails] [laravel] [aspnet]

It rewrites tests/frameworks/applications/NAME.txt. It needs Debian's `ruby-railties` and `php-laravel-framework`;
`edgewise servers install csharp`; and on the PATH a `dotnet` with ASP.NET, such as conda-forge's `dotnet-aspnetcore`.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from corpora import command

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


if __name__ == "__main__":
    for ask in (rails, laravel, aspnet):
        if ask.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                table = ask(shutil.copytree(_APPLICATIONS / ask.__name__, Path(scratch).resolve() / "application"))
            (_APPLICATIONS / f"{ask.__name__}.txt").write_text("".join(sorted(set(table.splitlines(keepends=True)))))
