"""Edges across repositories, in each language that has packages. One store holds them all."""

import pytest

import edgewise

PYTHON = {
    "py-base/pyproject.toml": '[project]\nname = "hive-base"\nversion = "1.0"\n',
    "py-base/hive_base/__init__.py": "class Frame:\n    def lift(self):\n        return 1\n",
    "py-base/tests/test_frame.py": "def smoke(): ...\n",
    "py-lib/pyproject.toml": '[project]\nname = "hive"\nversion = "2.1"\ndependencies = ["hive-base"]\n',
    "py-lib/src/hive/__init__.py": "from .core import Hive as Hive, LIMIT, open_hive, smoke\n",
    "py-lib/src/hive/core.py": """
        from typing import overload
        from hive_base import Frame

        LIMIT = 3

        class Hive(Frame):
            queen: str = ""
            def inspect(self):
                return self.weigh()
            def weigh(self):
                return 0

        @overload
        def open_hive(name: str) -> Hive: ...
        @overload
        def open_hive(name: int) -> Frame: ...
        def open_hive(name):
            return Hive()

        def smoke(puffs):
            return puffs
        """,
    "py-app/requirements.txt": "hive>=2\n",
    "py-app/src/apiary/__init__.py": "",
    "py-app/src/apiary/main.py": """
        import hive
        from hive import Hive, smoke

        class Decoy:
            def inspect(self): ...
            def lift(self): ...

        class TopBar(Hive):
            def weigh(self):
                return hive.LIMIT

        def visit(given: Hive):
            smoke(1)
            TopBar().lift()
            hive.open_hive("a").inspect()
            return given.queen
        """,
}
TYPESCRIPT = {
    "ts-lib/package.json": '{"name": "@sea/boat", "version": "1.2.0", "main": "dist/index.js"}',
    "ts-lib/tsconfig.json": '{"compilerOptions": {"outDir": "dist", "rootDir": "src"}}',
    "ts-lib/src/index.ts": 'export * from "./boat";\nexport { launch as start } from "./launch";\n',
    "ts-lib/src/boat.ts": "export class Boat {\n  crew = 0;\n  steer() {}\n  row() { this.steer(); }\n}\n",
    "ts-lib/src/launch.ts": 'import { Boat } from "./boat";\nexport function launch() { return new Boat(); }\n',
    "ts-app/package.json": '{"name": "harbour", "dependencies": {"@sea/boat": "^1.0.0"}}',
    "ts-app/main.ts": """
        import { Boat, start } from "@sea/boat";
        class Raft { row() {} }
        class Canoe extends Boat { steer() {} }
        export function sail() {
          new Canoe().row();
          return start().crew;
        }
        """,
    "ts-page/src/buoy.ts": "export function bob() {}\n",
    "ts-page/src/view.ts": 'import { bob } from "@/buoy";\nimport { start } from "@sea/boat";\nbob();\nstart();\n',
    "ts-app/old.js": 'const { start } = require("@sea/boat");\nfunction drift() { start(); }\n',
}
GO = {
    "go-lib/go.mod": "module example.com/oven\n\ngo 1.21\n",
    "go-lib/oven.go": """
        package oven

        type Baker interface{ Bake() }

        type Oven struct{ Heat int }

        func (o *Oven) Light() {}

        func New() *Oven { return &Oven{} }

        func Run(b Baker) { b.Bake() }
        """,
    "go-app/go.mod": "module example.com/bakery\n\ngo 1.21\n\nrequire example.com/oven v1.0.0\n",
    "go-app/main.go": """
        package main

        import "example.com/oven"

        type Lamp struct{}

        func (Lamp) Light() {}

        type Shop struct{ *oven.Oven }

        func (Shop) Bake() {}

        func open() int {
            shop := Shop{oven.New()}
            shop.Light()
            oven.Run(shop)
            return shop.Heat
        }
        """,
}
POM = "<project><groupId>farm</groupId><artifactId>{}</artifactId><version>1.0</version>{}</project>"
NEEDS = "<dependency><groupId>farm</groupId><artifactId>barn</artifactId><version>1.0</version></dependency>"
JAVA = {
    "java-lib/pom.xml": POM.format("barn", ""),
    "java-lib/src/main/java/farm/barn/Barn.java": """
        package farm.barn;
        public class Barn {
            public int bales;
            public static Barn raise() { return new Barn(); }
            public void sweep() { air(); }
            protected void air() {}
        }
        """,
    "java-app/pom.xml": POM.format("yard", f"<dependencies>{NEEDS}</dependencies>"),
    "java-app/src/main/java/farm/yard/Stable.java": """
        package farm.yard;
        import farm.barn.Barn;
        class Stable extends Barn {
            protected void air() {}
            int work() { sweep(); return Barn.raise().bales; }
        }
        """,
}
RUST = {
    "rs-lib/Cargo.toml": '[package]\nname = "wind-mill"\nversion = "0.3.1"\nedition = "2021"\n',
    "rs-lib/src/lib.rs": "mod mill;\npub use mill::{Grind, Mill};\n",
    "rs-lib/src/mill.rs": """
        pub struct Mill { pub sails: u8 }
        impl Mill {
            pub fn new() -> Mill { Mill { sails: 4 } }
            pub fn turn(&self) {}
        }
        pub trait Grind { fn grind(&self); }
        """,
    "rs-app/Cargo.toml": '[package]\nname = "flour"\nedition = "2021"\n[dependencies]\nwind-mill = "0.3"\n',
    "rs-app/src/main.rs": """
        use wind_mill::{Grind, Mill};
        struct Quern;
        impl Quern { fn turn(&self) {} }
        impl Grind for Quern { fn grind(&self) {} }
        fn work() -> u8 { let mill = Mill::new(); mill.turn(); mill.sails }
        fn main() { work(); }
        """,
}
CORE, MAIN = "py-lib/src/hive/core.py", "py-app/src/apiary/main.py"
BARN, STABLE = "java-lib/src/main/java/farm/barn/Barn.java", "java-app/src/main/java/farm/yard/Stable.java"
EXPECTED = [
    ("import", MAIN, f"{CORE}::smoke"),
    ("call", f"{MAIN}::visit", f"{CORE}::smoke"),
    ("call", f"{MAIN}::visit", "py-base/hive_base/__init__.py::Frame.lift"),
    ("call", f"{MAIN}::visit", f"{CORE}::Hive.inspect"),
    ("read", f"{MAIN}::visit", f"{CORE}::Hive.queen"),
    ("read", f"{MAIN}::TopBar.weigh", f"{CORE}::LIMIT"),
    ("type_ref", f"{MAIN}::visit", f"{CORE}::Hive"),
    ("inherits", f"{MAIN}::TopBar", f"{CORE}::Hive"),
    ("overrides", f"{MAIN}::TopBar.weigh", f"{CORE}::Hive.weigh"),
    ("dispatch", f"{CORE}::Hive.inspect", f"{MAIN}::TopBar.weigh"),
    ("call", "ts-app/main.ts::sail", "ts-lib/src/launch.ts::launch"),
    ("call", "ts-page/src/view.ts", "ts-lib/src/launch.ts::launch"),
    ("call", "ts-app/old.js::drift", "ts-lib/src/launch.ts::launch"),
    ("call", "ts-app/main.ts::sail", "ts-lib/src/boat.ts::Boat.row"),
    ("read", "ts-app/main.ts::sail", "ts-lib/src/boat.ts::Boat.crew"),
    ("dispatch", "ts-lib/src/boat.ts::Boat.row", "ts-app/main.ts::Canoe.steer"),
    ("call", "go-app/main.go::open", "go-lib/oven.go::New"),
    ("call", "go-app/main.go::open", "go-lib/oven.go::Oven.Light"),
    ("read", "go-app/main.go::open", "go-lib/oven.go::Oven.Heat"),
    ("implements", "go-app/main.go::Shop", "go-lib/oven.go::Baker"),
    ("dispatch", "go-lib/oven.go::Run", "go-app/main.go::Shop.Bake"),
    ("call", f"{STABLE}::Stable.work", f"{BARN}::Barn.sweep"),
    ("read", f"{STABLE}::Stable.work", f"{BARN}::Barn.bales"),
    ("dispatch", f"{BARN}::Barn.sweep", f"{STABLE}::Stable.air"),
    ("call", "rs-app/src/main.rs::work", "rs-lib/src/mill.rs::Mill.turn"),
    ("read", "rs-app/src/main.rs::work", "rs-lib/src/mill.rs::Mill.sails"),
    ("implements", "rs-app/src/main.rs::Quern", "rs-lib/src/mill.rs::Grind"),
]


def test_edges_cross_repositories(build, tmp_path):
    summary = build(tmp_path, PYTHON | TYPESCRIPT | GO | JAVA | RUST)
    assert summary.warnings == ()
    uses = {each.name: each.uses for each in summary.repositories}
    assert (uses["py-app"], uses["rs-app"], uses["go-lib"]) == (("py-base", "py-lib"), ("rs-lib",), ())
    with edgewise.open(tmp_path / "store") as graph:
        sure = set(graph.sql("SELECT kind, source, target FROM edges WHERE confidence >= 0.9 AND NOT pending"))
        assert [edge for edge in EXPECTED if edge not in sure] == []
        assert [edge.path for edge in graph.callers("bob")] == ["ts-page/src/view.ts"]
        decoys = "Decoy.inspect", "Decoy.lift", "Raft.row", "Lamp.Light", "Quern.turn", "test_frame.py::smoke"
        assert [edge for edge in sure if edge[0] == "call" and (edge[2] or "").endswith(decoys)] == []
        dangling = "FROM edges WHERE outcome IN ('resolved', 'ambiguous') AND target_path IS NULL"
        assert list(graph.sql(dangling)) == []


@pytest.mark.parametrize(
    ("family", "required", "version", "admitted"),
    [
        ("python", ">=2,<3", "2.1.dev0", True),
        ("python", "==1.0", "2.1", False),
        ("python", "^1.2", "2.0", False),
        ("python", "*", "2.0", True),
        ("typescript", "^1.0.0 || >= 3", "3.1.0-beta.1", True),
        ("typescript", "~1.1.0", "1.2.0", False),
        ("typescript", "workspace:*", "1.2.0", True),
        ("rust", "0.3", "0.4.0", False),
        ("rust", ">= 1.2, < 1.5", "1.4.2", True),
        ("rust", "1.2", "1.9.0", True),
        ("go", "v1.2.0", "1.3.0", False),
        ("go", "v0.0.0-20240101000000-abcdefabcdef", "1.3.0", True),
        ("java", "1.0", "1.0-SNAPSHOT", True),
        ("java", "1.0", "2.0", False),
    ],
)
def test_required_versions(family, required, version, admitted):
    from edgewise.languages.distribution import distribution

    assert distribution(family).admits(required, version) is admitted
