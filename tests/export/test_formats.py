import io
import json
import re
from urllib.parse import unquote

import duckdb
import pytest
from markdown_it import MarkdownIt

import edgewise
from support import edges, run, run_json, write


def exported(graph, format, **options):
    stream = io.BytesIO()
    warnings = graph.export(format, stream, **options).warnings
    return stream.getvalue().decode(), warnings


def test_jsonl_holds_every_edge_unless_told_otherwise(shop):
    def records(**options):
        return [edgewise.Edge(**json.loads(line)) for line in exported(shop, "jsonl", **options)[0].splitlines()]

    assert sorted(records(), key=repr) == sorted(edges(shop), key=repr)
    assert (
        set(records(min_confidence=0.9)) == {edge for edge in edges(shop) if edge.confidence >= 0.9} != set(records())
    )


def test_parquet_of_several_repositories_is_queried_together(shop, tmp_path):
    shop.export("parquet", tmp_path / "graphs/one")
    shop.export("parquet", tmp_path / "graphs/it's two", repository="it's'); --")
    for view in ("symbols", "edges"):
        rows = duckdb.execute("FROM read_parquet(?)", [f"{tmp_path}/graphs/*/{view}.parquet"]).fetchall()
        own = shop.sql(f"FROM {view}")
        assert sorted(rows, key=repr) == sorted(((n, *row) for n in ("my shop", "it's'); --") for row in own), key=repr)


def test_markdown_links_lead_somewhere_and_text_stays_text(shop, tmp_path):
    folder = tmp_path / "pages"
    assert len(shop.export("markdown", folder)) == 5
    pages = {page: MarkdownIt().render(page.read_text()) for page in folder.rglob("*.md")}
    for page, html in pages.items():
        assert set(re.findall(r"<(\w+)", html)) <= {"h1", "h2", "h3", "p", "a", "code", "pre", "ul", "li"}
        for file, anchor in re.findall(r'href="([^"#]*)#?([^"]*)"', html):
            linked = pages[(page.parent / unquote(file)).resolve() if file else page]
            assert not anchor or f'id="{anchor}"' in linked
    add = pages[folder / "shop/cart.py.md"].partition('id="Cart.add"')[2].partition("<a id=")[0]
    assert "&lt;/script&gt;&lt;img" in add
    assert re.search(r"Callers: .*app/main.py::buy", add)
    assert re.search(r"Callees: .*Cart.add", pages[folder / "app/main.py.md"])


def test_markdown_is_rewritten_only_where_it_changed(shop, tmp_path):
    folder = tmp_path / "pages"
    shop.export("markdown", folder)
    (folder / "notes.md").write_text("mine")
    assert not shop.export("markdown", folder)
    write(shop.root, {"app/main.py": "\n# moved\n" + (shop.root / "app/main.py").read_text()})
    assert list(shop.export("markdown", folder)) == [str(folder / "app/main.py.md")]
    write(shop.root, {"app/main.py": None})
    assert str(folder / "shop/cart.py.md") in shop.export("markdown", folder)
    assert not (folder / "app/main.py.md").exists()
    assert (folder / "notes.md").read_text() == "mine"


def test_markdown_overwrites_no_page_of_the_user(shop, tmp_path):
    folder = write(tmp_path / "docs", {"index.md": "mine"})
    with pytest.raises(edgewise.EdgewiseError, match="not written by edgewise"):
        shop.export("markdown", folder)
    assert [(page.name, page.read_text()) for page in folder.iterdir()] == [("index.md", "mine")]


def arrows(chart):
    """Each arrow with the names at its ends. Fails on a line in which a label could end early or hold markup."""
    names, found = {}, set()
    for line in chart.splitlines()[1:]:
        if node := re.fullmatch(r'  (n\w+)[\[>]"((?:[\w ./,·]|#\d+;)+)"\]', line):
            names[node[1]] = re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), node[2].partition(" · ")[0])
        elif not line.startswith("  style n0"):
            source, arrow, target = re.fullmatch(r"  (n\d+) (-\.?->)(?:\|[^|]+\|)? (n\d+)", line).groups()
            found.add((names[source], arrow, names[target]))
    return found


def test_mermaid_draws_a_neighbourhood_by_confidence(shop):
    near = arrows(exported(shop, "mermaid", symbol="Cart.add", min_confidence=0)[0])
    assert {(source, target) for source, _, target in near} == {("buy", "Cart.add"), ("guess", "Cart.add")}
    assert ("guess", "-.->", "Cart.add") in near
    far = arrows(exported(shop, "mermaid", symbol="Cart.add", depth=2)[0])
    assert {("odd", "-->", "buy"), ('app/<b>`a\' "b" [c](d) %%|#.py', "-->", "buy")} <= far
    chart, [warning] = exported(shop, "mermaid", symbol="Cart.add", min_confidence=0.9)
    assert "guess" not in chart
    assert "left out" in warning


def test_mermaid_draws_the_packages(shop):
    assert arrows(exported(shop, "mermaid")[0]) == {("app", "-->", "shop")}


def test_a_chart_that_is_cut_says_so(tmp_path):
    code = "def hub(): leaf()\ndef leaf(): pass\n" + "".join(f"def f{n}(): hub()\n" for n in range(200))
    with edgewise.open(write(tmp_path, {"a.py": code})) as graph:
        graph.index()
        chart, warnings = exported(graph, "mermaid", symbol="hub")
    assert warnings == ("the chart shows 150 of 201 edges",)
    assert warnings[0] in chart
    assert ("hub", "-->", "leaf") in arrows(chart)


def test_the_command(shop):
    assert run(shop.root, "export", "--format", "mermaid", "buy").stdout.startswith("flowchart LR\n")
    assert run_json(shop.root, "export", "--format", "scip", "-o", "out/index.scip")["results"] == ["out/index.scip"]
    assert "-o" in run(shop.root, "export", "--format", "parquet", code=2).stderr
    assert "cannot write" in run(shop.root, "export", "-o", "app/main.py/edges.jsonl", code=1).stderr


@pytest.mark.parametrize(
    ("format", "output", "options", "cause"),
    [
        ("xml", "a", {}, "no format"),
        ("html", ".", {}, "is a folder"),
        ("markdown", "app/main.py", {}, "must be a folder"),
        ("scip", "a", {"symbol": "buy"}, "only mermaid"),
        ("mermaid", "a", {"symbol": "nothing"}, "no symbol"),
        ("mermaid", "a", {"symbol": "buy", "depth": 0}, "depth"),
        ("jsonl", "a", {"min_confidence": 2}, "from 0 to 1"),
        ("parquet", "a", {"repository": "\0"}, "repository"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(shop, format, output, options, cause):
    with pytest.raises(edgewise.UsageError, match=cause):
        shop.export(format, shop.root / output, **options)
    assert not (shop.root / "a").exists()
