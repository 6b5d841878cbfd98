"""What an edit breaks, in the languages whose overloads and overrides go by types."""

import pytest

import edgewise
from support import write

PROJECTS = {
    "typescript": {
        "tsconfig.json": "{}",
        "pump.ts": """
            export interface Pump { run(speed: number, loud: boolean): void }
            export class Hand implements Pump {
              run(speed: number): void {}
            }
            export function prime(pump: Pump): void {}
            export function drain(pump: Pump): void {}
        """,
        "main.ts": """
            import { Pump, prime, drain } from "./pump";
            export function go(pump: Pump) {
              pump.run(1, true);
              prime(pump);
              drain(pump);
            }
        """,
    },
    "go": {
        "go.mod": "module well\n\ngo 1.19\n",
        "pump/pump.go": """
            package pump
            type Pump interface { Run(speed int) }
            type Hand struct{}
            func (Hand) Run(speed int) {}
            func Drain(p Pump) {}
        """,
        "main.go": """
            package main
            import "well/pump"
            func start(p pump.Pump) {
                p.Run(1)
                pump.Drain(p)
            }
        """,
    },
    "java": {
        "well/Pump.java": """
            package well;
            public class Pump {
                public Pump(int size) {}
                public void run(int speed) {}
                public void run(String mode, int speed, int time) {}
                public void drain() {}
            }
        """,
        "well/Hand.java": """
            package well;
            public class Hand extends Pump {
                Hand() { super(1); }
                @Override public void run(int speed) {}
            }
        """,
        "well/Main.java": """
            package well;
            class Main {
                void go(Pump pump) {
                    pump.run(1);
                    pump.run("slow", 1, 2);
                    pump.drain();
                    new Pump(2);
                }
            }
        """,
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "well"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/pump.rs": """
            pub struct Pump;
            impl Pump {
                pub fn run(&self, speed: u8) {}
            }
            pub fn drain() {}
        """,
        "src/main.rs": """
            mod pump;
            fn go(well: &pump::Pump) {
                well.run(1);
                pump::Pump::run(well, 2);
                pump::drain();
            }
        """,
    },
    "c": {
        "pump.h": "void run(int speed);\nvoid drain(void);\n",
        "pump.c": '#include "pump.h"\nvoid run(int speed) {}\nvoid drain(void) {}\n',
        "main.c": '#include "pump.h"\nint main(void) {\n  run(1);\n  drain();\n}\n',
    },
}
EDITS = [
    (
        "typescript",
        {"loud: boolean": "loud: boolean, time: number", "drain": "empty"},
        ["main.ts:1", "main.ts:3", "main.ts:5"],
    ),
    (
        "go",
        {"Run(speed int) }": "Run(speed, time int) }", "Drain": "Empty"},
        ["main.go:4", "main.go:5", "pump/pump.go:4"],
    ),
    (
        "java",
        {"run(int speed)": "run(int speed, int time)", "drain": "empty", "int size": "int size, int depth"},
        ["well/Hand.java:3", "well/Hand.java:4", "well/Main.java:4", "well/Main.java:6", "well/Main.java:7"],
    ),
    (
        "rust",
        {"speed: u8": "speed: u8, time: u8", "drain": "empty"},
        ["src/main.rs:3", "src/main.rs:4", "src/main.rs:5"],
    ),
    ("c", {"int speed": "int speed, int time", "drain": "empty"}, ["main.c:3", "main.c:4"]),
]


@pytest.mark.parametrize(("language", "replacements", "expected"), EDITS, ids=[edit[0] for edit in EDITS])
def test_a_new_parameter_and_a_new_name(tmp_path, language, replacements, expected):
    write(tmp_path, PROJECTS[language])
    before = {path: (tmp_path / path).read_text() for path in PROJECTS[language] if "pump." in path.lower()}
    for path, text in before.items():
        for old, new in replacements.items():
            text = text.replace(old, new)
        (tmp_path / path).write_text(text)
    with edgewise.open(tmp_path) as graph:
        graph.index()
        impact = graph.impact(before=before)
    assert [f"{each.path}:{each.line}" for each in impact.breaks] == expected
