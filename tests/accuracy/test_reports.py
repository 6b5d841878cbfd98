"""`accuracy --truth`, and the forms of the report."""

import gzip
import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import edgewise
from edgewise.accuracy.claims import read_claims
from edgewise.store.directory import IndexDirectory
from support import edges, run, run_json, write


def saved(folder, rows):
    (folder / "truth.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "truth.jsonl"


def measured(root, truth, **options):
    with edgewise.open(root) as graph:
        return graph.accuracy(truth=truth, **options)


@pytest.fixture
def other_truth(tmp_path, shop_truth):
    """Says that `make().add` is the basket's, so one edge of four is wrong."""
    shop_truth[1]["targets"][0]["line"] = 7
    return saved(tmp_path, shop_truth)


def test_what_is_scored_is_what_is_published(shop):
    with edgewise.open(shop) as graph:
        published = [edge for edge in edges(graph) if edge.kind not in ("import", "dispatch")]
    claims = read_claims(IndexDirectory(shop)).layers[2]

    def essence(each):
        return each.kind, each.path, each.line, each.column, each.target_line or 0, each.confidence, each.evidence

    assert sorted(map(essence, claims)) == sorted(map(essence, published)) != []


def test_gzipped_truth_with_a_byte_order_mark(shop, shop_truth, tmp_path):
    (tmp_path / "truth.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + saved(tmp_path, shop_truth).read_bytes()))
    report = measured(shop, tmp_path / "truth.gz")
    assert (report.precision, report.recall, report.judged, report.unjudged, report.mistakes) == (1, 1, 5, 1, ())
    assert [each.layer for each in report.calibration] == [1, 2]


def test_floors_set_the_exit_code(shop, other_truth):
    report = run_json(shop, "accuracy", "--truth", other_truth, "--min-precision", 0.75, "--min-recall", 0.75)
    assert (report["precision"], report["recall"], report["total"]) == (0.75, 0.75, len(report["results"]))
    mistake = report["mistakes"][-1]
    assert (mistake["problem"], mistake["claimed"], mistake["expected"]) == (
        "wrong",
        "shop/cart.py:2",
        ["shop/cart.py:7"],
    )
    done = run(shop, "accuracy", "--truth", other_truth, "--min-recall", 0.76, code=1)
    assert "recall 0.7500 is below 0.76" in done.stderr
    assert "precision 0.750, recall 0.750" in done.stdout
    assert 'make().add("<script>' in done.stdout


def test_layer_1_is_scored_alone_without_a_refresh(shop_copy, other_truth):
    with edgewise.open(shop_copy, refresh=False) as graph:
        graph.index()
        assert {score.layer for score in graph.accuracy(truth=other_truth).results} == {1}
    assert {score.layer for score in measured(shop_copy, other_truth).results} == {1, 2}


def test_markdown_keeps_source_as_text(shop, other_truth):
    lines = run(shop, "accuracy", "--truth", other_truth, "--format", "markdown").stdout.splitlines()
    assert "| calls | both layers | 0.750 | 0.750 | 0.750 | 3/4 | 3/4 |" in lines
    assert {line[:4] for line in lines if "<script>" in line} == {"    "}


def test_the_page_in_a_browser(shop, other_truth, tmp_path):
    page_file = tmp_path / "report.html"
    page_file.write_text(run(shop, "accuracy", "--truth", other_truth, "--format", "html").stdout, "utf-8")
    tenths = [tenth for each in measured(shop, other_truth).calibration for tenth in each.tenths]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(page_file.as_uri())
        assert requests == [page_file.as_uri()]
        assert page.title().startswith("Accuracy")
        assert page.locator("script").count() == 0
        assert "<script>document.title" in page.locator("pre").first.inner_text()
        assert page.locator(".headline b").all_inner_texts() == ["0.750"] * 3
        diagonal = page.locator(".ideal").evaluate("path => { const b = path.getBBox(); return [b.x, b.y, b.width] }")
        left, top, side = diagonal
        dots = page.locator("circle").evaluate_all("dots => dots.map(d => [d.cx.baseVal.value, d.cy.baseVal.value])")
    drawn = [figure for x, y in dots for figure in ((x - left) / side, 1 - (y - top) / side)]
    assert drawn == pytest.approx([figure for t in tenths for figure in (t.confidence, t.precision)], abs=0.001)


@pytest.mark.parametrize("path", ["main.py", "shop/cart.py"])
def test_truth_for_other_sources_gives_no_score(shop_copy, other_truth, path):
    write(shop_copy, {path: "import os\n" + (shop_copy / path).read_text()})
    with pytest.raises(edgewise.EdgewiseError, match="truth for other sources"):
        measured(shop_copy, other_truth)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "neither JSON lines nor a SCIP index"),
        (b"path,line\n", "neither JSON lines nor a SCIP index"),
        (b"\x1f\x8b broken", "cannot read"),
        (b'{"path": "main.py"}\n', r"truth:1 is not a line of truth: .*`line`"),
        (b'{"oracle": "x"}\n\n{"path": \n', "truth:3 is not a line of truth"),
        (b'{"path": "main.py", "line": 8, "column": 5, "name": "print", "targets": []}', "nothing to score"),
    ],
)
def test_bad_truth_is_named(shop, tmp_path, content, message):
    with pytest.raises(edgewise.EdgewiseError, match=message):
        measured(shop, write(tmp_path, {"truth": content}) / "truth")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "absent.jsonl"}, "does not exist"),
        ({"truth": __file__, "run": ["python"]}, "nothing to run"),
        ({"run": "python -m pytest"}, "separate words"),
        ({"run": []}, "separate words"),
        ({"save": "absent/truth.jsonl"}, "cannot write"),
        ({"languages": ["cobol"]}, "no source file in cobol"),
        ({"min_confidence": float("nan")}, "from 0 to 1"),
        ({"mistakes": -1}, "0 or more"),
    ],
)
def test_wrong_usage(shop, options, message):
    with edgewise.open(shop) as graph, pytest.raises(edgewise.UsageError, match=message):
        graph.accuracy(**options)
