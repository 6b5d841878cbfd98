"""Small projects whose files have several versions, which differ in what other files can see of them.

The versions change return types, bases, names, re-exports and overloads. Each project has calls that only a language
server settles, at the end of a chain of definitions in other files.
"""

PYTHON = {
    "pkg/__init__.py": ["from .factory import *\n", "from .other import make\n", ""],
    "pkg/base.py": [
        "class Base:\n    def run(self): ...\n    def stop(self): self.run()\n",
        "class Base:\n    def stop(self): self.run()\n",
        "class Base:\n    def walk(self): ...\n    def stop(self): self.run()\n",
        "class Base(dict):\n    def run(self): ...\n    def run(self, twice): ...\n",
    ],
    "pkg/kinds.py": [
        "from pkg.base import Base\nclass A(Base):\n    def run(self): ...\nclass B(Base):\n    size = 1\n",
        "from pkg.base import Base\nclass A(Base):\n    size = 1\nclass B(Base):\n    def run(self): ...\n",
        "from pkg.base import Base\nclass A(Base):\n    def run(self): ...\nclass B(A):\n    size = 1\n",
        "from pkg.base import Base\nclass B(Base):\n    def run(self): ...\nclass A(B): ...\n",
        "from pkg.base import Base\nclass A(Base:\nclass B:\n    def run(self): ...\n",
    ],
    "pkg/box.py": [
        "from typing import Generic, Protocol, TypeVar\nfrom .kinds import A, B\nT = TypeVar('T')\n"
        f"Chosen = {chosen}\nclass Box(Generic[T]):\n    def __init__(self):\n        self.item = same({item}())\n"
        f"    def take(self) -> T: ...\n    def peek(self) -> {peeked}: ...\n    def __call__(self) -> Chosen: ...\n"
        "class Peeks(Protocol[T]):\n    def peek(self) -> T: ...\n"
        "def same(x: T) -> T: ...\ndef look(x: Peeks[T]) -> T: ...\n"
        for chosen, item, peeked in ("AAA", "BAA", "ABA", "AAB")
    ],
    "pkg/factory.py": [
        "from typing import overload\nfrom .box import Box, Chosen\nfrom .kinds import A, B\n"
        f"{added}def {name}(){result}\ndef use(thing):\n    thing.run()\ndef chosen() -> Box[Chosen]: ...\n"
        f"@overload\ndef pick(x: int) -> {first}: ...\n@overload\ndef pick(x: str) -> B: ...\ndef pick(x): ...\n"
        for added, name, result, first in (
            ("", "make", " -> Box[A]: ...", "A"),
            ("", "make", " -> Box[B]: ...", "A"),
            ("", "make", ":\n    return Box()", "A"),
            ("", "build", " -> Box[A]: ...", "A"),
            ("", "make", " -> Box[A]: ...", "B"),
            ("def build() -> Box[B]: ...\n", "make", " -> Box[A]: ...", "A"),
        )
    ],
    "pkg/other.py": [
        "from . import kinds\nfrom .factory import make as again\ndef make() -> kinds.A: ...\nkept = again()\n",
        "from . import kinds\nfrom .factory import make as again\ndef make() -> kinds.B: ...\nkept = again()\n",
        "from . import make\n",
    ],
    "main.py": [
        "import pkg\nfrom pkg import factory, kinds, make\nmake().take().run()\nmake().stop()\n"
        f"factory.use(kinds.{name}())\n"
        for name in "AB"
    ],
    "users.py": [
        "from pkg import factory\nfrom pkg.box import Box, look, same\nfrom pkg.kinds import B\n"
        "from pkg.other import again as third, kept\n"
        f"def one():\n    kept.take().run()\n{extra}def two():\n    third().take().run()\n"
        "def three():\n    factory.chosen().take().run()\ndef four(box: Box[int]):\n    same(box.item).run()\n"
        "def five(box: Box[int]):\n    look(box).run()\ndef six(box: Box[int]):\n    same(box)().run()\n"
        "def seven():\n    factory.pick(1).run()\ndef eight():\n    same(B()).run()\n"
        "def nine():\n    factory.build().take().run()\n"
        for extra in ("", "    print(same(B()).stop())\n")
    ],
}
TYPESCRIPT = {
    "tsconfig.json": [
        '{"compilerOptions": {"strict": true, "paths": {"@/*": ["./' + folder + '/*"]}}}' for folder in ("src", "moved")
    ],
    "src/index.ts": ['export * from "./factory";\n', 'export { other as make } from "./factory";\n'],
    "src/base.ts": [
        "export class Base {\n  run() {}\n  stop() { this.run(); }\n}\n",
        "export class Base {\n  walk() {}\n  stop() { this.run(); }\n}\n",
        "export interface Runs { run(): void }\nexport class Base implements Runs { stop() {} run() {} }\n",
    ],
    "src/kinds.ts": [
        f'import {{ Base }} from "./base";\nexport class A extends Base {{\n{a}}}\n'
        f"export class B extends {base} {{\n  b = 1;\n{b}}}\n"
        for a, base, b in (("  run() {}\n", "Base", ""), ("", "Base", "  run() {}\n"), ("  run() {}\n", "A", ""))
    ],
    "src/factory.ts": [
        f'import {{ A, B }} from "./kinds";\nexport type Chosen = {chosen};\n'
        f"export function make() {{\n  return [new {made}()].map((x) => x);\n}}\n"
        f"export function {name}(): Chosen[] {{\n  return [];\n}}\n"
        f"export function pick(x: number): {picked}[];\nexport function pick(x: string): B[];\n"
        "export function pick(x: any): any {}\n"
        f"export default function plain() {{\n  return {name}().map((x) => x);\n}}\n"
        f"export interface Shelf {{\n  top: {top};\n}}\n"
        for chosen, made, picked, top, name in (
            (*"AAAA", "other"),
            (*"BAAA", "other"),
            (*"ABAA", "other"),
            (*"AABA", "other"),
            (*"AAAB", "other"),
            (*"AAAA", "another"),
        )
    ],
    "main.ts": [
        f'import {{ make }} from "{where}";\nmake()[0].run();\nmake()[0].stop();\n' for where in ("./src", "@/index")
    ],
    "users.ts": [
        'import renamed, { pick, make as again, type Shelf } from "./src/factory";\n'
        f"export function one(): void {{\n  renamed().map((x) => x)[0].run();\n{extra}}}\n"
        "export function two(): void {\n  pick(1).map((x) => x)[0].run();\n}\n"
        "export function three(): void {\n  again().map((x) => x)[0].run();\n}\n"
        "declare function first<T>(x: T): T[keyof T];\n"
        "export function four(shelf: Shelf): void {\n  first(shelf).run();\n}\n"
        for extra in ("", "  again()[0].stop();\n")
    ],
}
GO = {
    "go.mod": ["module example.com/m\n\ngo 1.21\n", "module example.com/m\n\ngo 1.22\n"],
    "kinds/base.go": [
        f"package kinds\ntype Runner interface {{\n\tRun()\n{stop}}}\ntype Base struct{{}}\nfunc (Base) {name}() {{}}\n"
        for stop, name in (("", "Run"), ("\tStop()\n", "Run"), ("", "Walk"))
    ],
    "kinds/kinds.go": [
        f"package kinds\ntype A struct {{\n\t{base}\n}}\ntype B struct{{ Base }}\ntype Chosen = {chosen}\n"
        f"func Make() Chosen {{\n\tpanic(0)\n}}\ntype Left int\nfunc (Left) Run() {{}}\ntype Right int\n"
        f"func (Right) Run() {{}}\nconst (\n\tFirst {side} = iota\n\tSecond\n)\n"
        for base, chosen, side in (
            ("Base", "A", "Left"),
            ("B", "A", "Left"),
            ("Base", "B", "Left"),
            ("Base", "A", "Right"),
        )
    ],
    "kinds/methods.go": [f"package kinds\nfunc ({name}) Run() {{}}\n" for name in "AB"],
    "factory.go": [
        'package main\nimport "example.com/m/kinds"\nfunc same[T any](x T) T { return x }\n'
        f"var made = same({value})\n"
        for value in ("kinds.A{}", "kinds.B{}", "kinds.Runner(nil)")
    ],
    "main.go": [
        f'package main\nimport "example.com/m/kinds"\nfunc main() {{ {call}.Run() }}\n'
        "func one() {\n\tsame(kinds.Make()).Run()\n}\nfunc two() {\n\tsame(kinds.Second).Run()\n}\n"
        for call in ("made", "same(made)")
    ],
}
JAVA = {
    "lib/Base.java": [
        f"package lib;\npublic class Base {{\n  public void {name}() {{}}\n{more}}}\n"
        for name, more in (("run", ""), ("walk", ""), ("run", "  public void take(A a) {}\n"))
    ],
    "lib/A.java": [
        f"package lib;\npublic class A extends Base {{\n{run}  public void take(Object o) {{}}\n}}\n"
        for run in ("  public void run() {}\n", "")
    ],
    "lib/B.java": [f"package lib;\npublic class B extends {base} {{\n}}\n" for base in ("Base", "A")],
    "lib/Maker.java": [f"package lib;\npublic interface Maker {{\n  void use({used} it);\n}}\n" for used in "AB"],
    "lib/Factory.java": [
        f"package lib;\nimport java.util.List;\npublic class Factory {{\n  public static List<{made}> {name}() {{\n"
        f"    return null;\n  }}\n  public static void with(Maker maker) {{}}\n}}\n"
        for made, name in (("A", "make"), ("B", "make"), ("A", "build"))
    ],
    "app/Main.java": [
        "package app;\nimport lib.*;\nclass Main {\n"
        f"  void one() {{\n    Factory.make().stream().findFirst().get().run();\n{extra}  }}\n"
        "  void two() {\n    Factory.with(it -> it.run());\n  }\n"
        "  void three(A a) {\n    java.util.Optional.of(a).get().take(a);\n  }\n}\n"
        for extra in ("", "    new B().run();\n")
    ],
}
RUST = {
    "Cargo.toml": [f'[package]\nname = "m"\nversion = "0.{minor}.0"\nedition = "2021"\n' for minor in (1, 2)],
    "src/lib.rs": [
        f"pub mod factory;\npub mod kinds;\npub mod users;\npub use factory::{name} as make;\n"
        for name in ("make", "other")
    ],
    "src/kinds.rs": [
        "pub trait Runs {\n    fn run(&self) {}\n}\npub struct A;\npub struct B;\n"
        f"impl Runs for A {{\n{a}}}\nimpl Runs for B {{}}\nimpl B {{\n    pub fn {name}(&self) {{}}\n}}\n"
        for a, name in (("", "walk"), ("    fn run(&self) {}\n", "walk"), ("", "run"))
    ],
    "src/factory.rs": [
        f"use crate::kinds::*;\npub type Chosen = {chosen};\npub fn same<T>(x: T) -> T {{\n    x\n}}\n"
        f"pub fn make() -> {made} {{\n    loop {{}}\n}}\npub fn other() -> Chosen {{\n    loop {{}}\n}}\n"
        f"pub struct Pair(pub {held});\n"
        for chosen, made, held in ("BAA", "AAA", "BBA", "BAB")
    ],
    "src/users.rs": [
        "use crate::factory::*;\nuse crate::kinds::Runs;\n"
        f"pub fn one() {{\n    same(crate::make()).run();\n{extra}}}\npub fn two() {{\n    same(other()).run();\n}}\n"
        "pub fn three(pair: Pair) {\n    same(pair.0).run();\n}\n"
        for extra in ("", "    other().run();\n")
    ],
}
CPP = {
    "base.h": [f"#pragma once\nstruct Base {{\n  void {name}() {{}}\n}};\n" for name in ("run", "walk")],
    "kinds.h": [
        f'#pragma once\n#include "base.h"\nstruct A : Base {{\n{run}}};\nstruct B : {base} {{\n  int size;\n}};\n'
        for run, base in (("  void run() {}\n", "Base"), ("", "Base"), ("  void run() {}\n", "A"))
    ],
    "factory.h": [
        f'#pragma once\n#include "kinds.h"\nusing Chosen = {chosen};\ntemplate <class T> T same(T x) {{ return x; }}\n'
        f"{made} make();\nChosen other();\nA pick(double x);\n{overload}"
        for chosen, made, overload in (("A", "A", ""), ("B", "A", ""), ("A", "B", ""), ("A", "A", "B pick(int x);\n"))
    ],
    "factory.cpp": [f'#include "factory.h"\n{defined}' for defined in ("Chosen other() { return {}; }\n", "")],
    "main.cpp": [
        f'#include "factory.h"\nvoid one() {{\n  same(make()).run();\n{extra}}}\n'
        "void two() {\n  same(other()).run();\n}\nvoid three() {\n  same(pick(1)).run();\n}\n"
        for extra in ("", "  other().run();\n")
    ],
}
C = {
    # Older standards declare an unknown function, for which clangd names a body or none by which file it parsed first.
    "compile_flags.txt": ["-std=c23\n", "-std=gnu23\n"],
    "kinds.h": [
        f"struct a {{\n  int size;\n}};\nstruct b {{\n  int size;\n}};\ntypedef struct {chosen} chosen;\n"
        for chosen in "ab"
    ],
    "factory.h": [
        f'#include "kinds.h"\nchosen *{name}(void);\nint other(void);\n{macro}'
        for name, macro in (("make", ""), ("build", ""), ("make", "#define other() make()->size\n"))
    ],
    "factory.c": [
        f'#include "factory.h"\n{linkage}chosen *{name}(void) {{\n  return 0;\n}}\n'
        for linkage, name in (("", "make"), ("", "build"), ("static ", "make"))
    ],
    "main.c": [
        f'#include "factory.h"\nint one(void) {{\n{extra}  return make()->size;\n}}\n'
        "int two(void) {\n  return other();\n}\n"
        for extra in ("", "  build();\n")
    ],
}
PROJECTS = {"python": PYTHON, "typescript": TYPESCRIPT, "go": GO, "java": JAVA, "rust": RUST, "cpp": CPP, "c": C}
