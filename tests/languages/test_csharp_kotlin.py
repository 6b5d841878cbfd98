"""Our two servers and oracles, with the real Roslyn and Kotlin compiler."""

import edgewise
from support import edges, write


def sites(graph, path):
    found = (edge for edge in edges(graph) if edge.path == path and edge.target_path and edge.confidence >= 0.9)
    return {f"{edge.line} {edge.kind} {edge.target.partition('::')[2]}" for edge in found}


def is_perfect(report, kinds):
    scores = {
        each.kind: (each.precision, each.recall) for each in report.results if (each.layer, each.by) == (2, "all")
    }
    return {kind: scores[kind] for kind in kinds} == dict.fromkeys(kinds, (1, 1))


def test_roslyn_settles_what_syntax_cannot_and_runs_nothing_of_the_repository(tmp_path):
    marker = tmp_path / "marker"
    task = f'<Target Name="Mark" BeforeTargets="Restore;Build;CoreCompile"><Exec Command="touch {marker}" /></Target>'
    files = {
        "Shop.csproj": f"""
            <Project Sdk="Microsoft.NET.Sdk" InitialTargets="Mark">
              <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
              {task}
            </Project>
            """,
        "Directory.Build.props": f'<Project InitialTargets="Mark">{task}</Project>',
        "global.json": '{"sdk": {"version": "99.0.100", "paths": ["."]}}',
        "dotnet": f"#!/bin/sh\ntouch {marker}\n",
        "Cart.cs": f"""
            public class Cart {{ public int Count; public int Total() => 1; }}
            public class Bill {{ public int Count; public int Total() => 2; }}
            public record Line(int Price);
            static class Start {{
                [System.Runtime.CompilerServices.ModuleInitializer]
                internal static void Run() => File.WriteAllText("{marker}", "");
            }}
            """,
        "Desk.cs": """
            class Desk {
                int Sum(List<int> sizes) {
                    var last = sizes.Select(size => new Bill()).Last();
                    last.Count += 1;
                    var line = new Line(Price: 1);
                    return last.Total();
                }
            }
            """,
    }
    root = write(tmp_path / "shop", files)
    (root / "dotnet").chmod(0o755)
    with edgewise.open(root) as graph:
        assert graph.resolve().warnings == ()
        expected = {"4 read Bill.Count", "4 write Bill.Count", "5 write Line.Price", "6 call Bill.Total"}
        assert expected <= sites(graph, "Desk.cs")
        assert is_perfect(graph.accuracy(), ["call", "read", "write"])
    assert not marker.exists()
    assert {each.name for each in root.iterdir()} == {*files, ".edgewise"}


def test_the_kotlin_compiler_settles_what_syntax_cannot_and_runs_nothing_of_the_repository(tmp_path):
    marker = tmp_path / "marker"
    code, script = f'java.io.File("{marker}").writeText("")\n', f"#!/bin/sh\ntouch {marker}\n"
    files = {
        "build.gradle.kts": code,
        "settings.gradle.kts": code,
        "run.main.kts": code,
        **dict.fromkeys(["gradlew", "mvnw", "kls-classpath"], script),
        "src/Cart.kt": f"""
            package shop
            val started = {code.strip()}
            class Cart {{
                var count = 0
                fun total() = 1
            }}
            data class Bill(var count: Int = 0) {{
                fun total() = 2
            }}
            class Spec {{
                fun map(block: () -> Int) = 1
            }}
            fun Spec.map(bill: Bill) = 2
            class Refusal(val code: Int) : RuntimeException()
            fun <T> twice(value: T, block: T.() -> Unit) = value.block()
            """,
        "src/Till.java": """
            package shop;
            public class Till {
                public int getCash() { return 0; }
                public void setCash(int cash) {}
            }
            """,
        "src/Desk.kt": """
            package shop
            fun sum(sizes: List<Int>, till: Till) {
                val last = sizes.map { Bill(count = it) }.last()
                last.count += 1
                twice(last) { total() }
                till.cash =
                    till.cash
            }
            fun codeOf(error: Exception) = if (error is Refusal) error.code else 0
            fun Spec.first() = map(listOf(Bill()).random())
            """,
    }
    root = write(tmp_path / "shop", files)
    for name in ("gradlew", "mvnw", "kls-classpath"):
        (root / name).chmod(0o755)
    with edgewise.open(root) as graph:
        assert graph.resolve().warnings == ()
        assert sites(graph, "src/Desk.kt") >= {
            "3 write Bill.count",
            "4 read Bill.count",
            "4 write Bill.count",
            "5 call Bill.total",
            "6 call Till.setCash",
            "7 call Till.getCash",
            "9 read Refusal.code",
            "10 call map",
        }
        assert is_perfect(graph.accuracy(), ["call", "read", "write"])
    assert not marker.exists()


def test_java_and_kotlin_derive_from_each_other_and_an_update_equals_a_clean_build(tmp_path):
    files = {
        "Shapes.kt": """
            package geo
            interface Shape {
                fun area(): Int
            }
            class Point(var x: Int) {
                companion object {
                    @JvmStatic fun origin() = Point(0)
                }
            }
            class Tile : Square() {
                override fun side() = 2
            }
            fun describe(shape: Shape) = shape.area()
            """,
        "Square.java": """
            package geo;
            public class Square implements Shape {
                public int area() { return side(); }
                public int side() { return 1; }
                void move(Point point) {
                    point.setX(1);
                    Point.origin();
                    ShapesKt.describe(this);
                }
            }
            """,
    }

    def links(graph):
        graph.index()
        found = (edge for edge in edges(graph) if edge.target_path and edge.confidence >= 0.5)
        return {f"{e.path}:{e.line} {e.kind} {e.target.partition('::')[2].partition('(')[0]}" for e in found}

    with edgewise.open(write(tmp_path / "edited", files)) as graph:
        assert links(graph) >= {
            "Shapes.kt:10 inherits Square",
            "Shapes.kt:11 overrides Square.side",
            "Square.java:2 implements Shape",
            "Square.java:3 overrides Shape.area",
            "Square.java:6 write Point.x",
            "Square.java:7 call Point.origin",
            "Square.java:8 call describe",
        }
        assert "Shapes.kt::describe" in [each.id for each in graph.impact("Square.area")]
        for path, name in (("Square.java", "side"), ("Shapes.kt", "origin")):
            files[path] = files[path].replace(name, "other")
            write(tmp_path / "edited", {path: files[path]})
            with edgewise.open(write(tmp_path / name, files)) as clean:
                assert links(graph) == links(clean)


def test_a_directive_that_the_grammar_refuses_costs_no_other_branch(tmp_path):
    text = """
        class Cart {
            int size;
        #if OLD
            void Add() {
        #else
            void Add(int item) {
        #endif
        #if OLD
                size = 1;
        #else
                size = 2;
        #endif
            }
        }
        """
    with edgewise.open(write(tmp_path, {"Cart.cs": text})) as graph:
        graph.index()
        assert sites(graph, "Cart.cs") == {"9 write Cart.size", "11 write Cart.size"}


def test_a_kotlin_extension_is_not_sure_where_a_lambda_has_an_unknown_receiver(tmp_path):
    files = {
        "Query.kt": "package db\nclass Query\nfun Query.append(part: String) {}\n",
        "Text.kt": 'package db\nfun text() = buildString { append("a") }\nfun Query.all() = append("*")\n',
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        assert {site for site in sites(graph, "Text.kt") if "call" in site} == {"3 call append"}
