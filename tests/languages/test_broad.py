"""The languages that are described by queries alone.

Each has a small project in samples/, with decoys of the same names. A comment `expect: KIND:NAME=TARGET ...` says what
the sites of its line must give; the kind is `call` where it is left out. TARGET is the end of one symbol's id, the same
after `?` for the best guess, which must not be sure, `external`, or `none` for no likely target in the project.
"""

import re
import shutil
import tomllib
from pathlib import Path

import pytest

import edgewise
from edgewise.languages.catalog import specs
from edgewise.languages.generic.language import Implementation
from edgewise.languages.spec import LanguageSpec
from edgewise.workspace.source import Source
from support import CHECKOUT, built, edges, write

SAMPLES = Path(__file__).with_name("samples")
LANGUAGES = sorted(name for name, spec in specs().items() if (spec.folder / "graph.scm").exists())
EXPECTATION = re.compile(r"(?:([a-z_]+):)?(\S+?)=(\S+)")

# The symbol that each sample documents with "Adds an item.": its qualified name, its kind and its signature.
DOCUMENTED = {
    "bash": ("add_item", "function", "add_item()"),
    "clojure": ("shop.cart.add", "function", "(defn add [cart item]"),
    "csharp": ("Shop.Models.Cart.Add", "method", "public Cart Add(Item item)"),
    "dart": ("Cart.add", "method", "Cart add(Object item)"),
    "elixir": ("Shop.Cart.add", "function", "def add(cart, item) when is_list(cart)"),
    "elm": ("Shop.Cart.add", "function", "add : Int -> Cart -> Cart"),
    "erlang": ("cart:add", "function", "add(Cart, Item)"),
    "fortran": ("carts.add", "function", "subroutine add(self, price)"),
    "fsharp": ("Shop.Cart.add", "function", "let add cart item"),
    "gdscript": ("Cart.add", "method", "func add(item: String) -> Cart"),
    "haskell": ("Shop.Cart.add", "function", "add :: Int -> Cart -> Cart"),
    "julia": ("Shop.add!", "function", "function add!(cart::Cart, item)"),
    "kotlin": ("shop.model.Cart.add", "method", "fun add(item: Item): Cart"),
    "lua": ("Cart.add", "method", "function Cart:add(item)"),
    "nim": ("addItem", "function", "proc addItem*(cart: Cart, item: int)"),
    "objc": ("Cart.add", "method", "- (Cart *)add:(NSString *)item count:(int)count"),
    "ocaml": ("Cart.add", "function", "add cart item"),
    "perl": ("Shop::Cart::add", "method", "sub add"),
    "php": ("Shop\\Model\\Cart::add", "method", "public function add(string $item): Cart"),
    "powershell": ("Add-Item", "function", "function Add-Item([Cart] $cart, $item)"),
    "r": ("add_item", "function", "add_item <- function(cart, item)"),
    "ruby": ("Shop::Cart::add", "method", "def add(item, count = 1)"),
    "scala": ("shop.model.Cart.add", "method", "def add(item: Item): Cart"),
    "solidity": ("Cart.add", "method", "function add(uint256 price) public open"),
    "swift": ("Cart.add", "method", "func add(_ item: Item) -> Cart"),
    "zig": ("Cart.add", "method", "fn add(self: *Cart, price: u32) !void"),
}


@pytest.fixture(scope="module")
def monorepo(tmp_path_factory):
    """All the samples in one project, where each language is a decoy for the others."""
    root = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("broad") / "samples")
    with edgewise.open(root) as graph:
        assert graph.index().warnings == ()
        assert graph.status().partial == ()
        return [edgewise.Symbol(*row) for row in graph.sql("SELECT * FROM symbols")], edges(graph)


def expectations(language):
    for file in sorted((SAMPLES / language).rglob("*.*")):
        for number, line in enumerate(file.read_text().split("\n"), 1):
            for kind, name, target in EXPECTATION.findall(line.partition("expect: ")[2]):
                yield (kind or "call", file.relative_to(SAMPLES).as_posix(), number, name), target


def holds(target, here, ids):
    likely = {edge.target for edge in here if edge.target_path and edge.confidence >= 0.5}
    if target in ("none", "external"):
        return not likely and (target == "none" or any(edge.outcome == "external" for edge in here))
    end = target.lstrip("?")
    meant = [
        each for each in ids if f"/{each}".endswith((f"/{end}", f":{end}", f".{end}", end * end.startswith(":") or " "))
    ]
    assert len(meant) == 1, f"{end} must name one symbol, and names {meant}"
    if target.startswith("?"):
        best = max(here, key=lambda edge: edge.confidence, default=None)
        return best and [best.target] == meant and best.confidence < 0.9
    return likely == set(meant)


@pytest.mark.parametrize("language", LANGUAGES)
def test_edges(language, monorepo):
    symbols, found = monorepo
    ids = [symbol.id for symbol in symbols if symbol.language == language]
    expected = list(expectations(language))
    faults = []
    for site, target in expected:
        here = [edge for edge in found if (edge.kind, edge.path, edge.line, edge.name) == site]
        if not holds(target, here, ids):
            faults.append(f"{site}: expected {target}, found {[(e.target, e.confidence, e.evidence) for e in here]}")
    assert len(expected) >= 6
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("language", LANGUAGES)
def test_symbols(language, monorepo):
    own = {symbol.id: symbol for symbol in monorepo[0] if symbol.language == language}
    documented = [symbol for symbol in own.values() if symbol.doc]
    assert [(s.qualified_name, s.kind, s.signature, s.doc) for s in documented] == [
        (*DOCUMENTED[language], "Adds an item.")
    ]
    for symbol in own.values():
        if symbol.parent:
            assert symbol.parent in own
            line = (SAMPLES / symbol.path).read_text().split("\n")[symbol.line - 1]
            assert line[symbol.column - 1 :].startswith(symbol.name)


def test_sites_stand_at_their_names_and_no_edge_leaves_its_language(monorepo):
    symbols, found = monorepo
    ids = {symbol.id for symbol in symbols}
    for edge in found:
        assert (SAMPLES / edge.path).read_text().split("\n")[edge.line - 1][edge.column - 1 :].startswith(edge.name)
        assert edge.source in ids
        assert (edge.target_path or edge.path).split("/")[0] == edge.path.split("/")[0]


def test_a_guess_is_never_likely_until_it_is_measured(tmp_path):
    files = {"cart.gd": "class_name Cart\nfunc total():\n\tpass\n", "main.gd": "func show(cart):\n\tcart.total()\n"}
    [edge] = built(write(tmp_path, files), layer=1)[1]
    assert (edge.target, edge.outcome, edge.evidence) == ("cart.gd::Cart.total", "ambiguous", "receiver-name")
    assert 0.4 < edge.confidence < 0.5


def test_a_common_name_gives_few_candidates_and_says_that_there_are_more(tmp_path):
    files = {f"job{n}.rb": f"class Job{n}\n  def run(other)\n    other.run(1)\n  end\nend\n" for n in range(150)}
    files["main.rb"] = "def start(job149)\n  job149.run(1)\nend\n"
    with edgewise.open(write(tmp_path, files)) as graph:
        assert graph.index().edges < 10 * len(files)
        assert graph.callers("Job77.run").unresolved


def test_columns_count_code_points_and_a_syntax_error_costs_only_its_part(tmp_path):
    text = 'local function size() end\nlocal function ok() end\nprint("é€😀", ok())\nif then (\n'
    with edgewise.open(write(tmp_path, {"a.lua": text})) as graph:
        graph.index()
        assert [(edge.line, edge.column) for edge in graph.callers("ok")] == [(3, 14)]
        assert [note.path for note in graph.status().partial] == ["a.lua"]


def test_an_update_equals_a_clean_build(tmp_path):
    root = shutil.copytree(SAMPLES / "kotlin", tmp_path / "shop")
    before = built(root, layer=1)[1]
    model = (root / "model/Cart.kt").read_text()
    edits = {
        "model/Cart.kt": model.replace("fun empty(): Cart", "fun empty(): shop.legacy.Cart"),
        "Format.kt": "package shop\n\nfun format(amount: Int) = amount\n",
    }
    updated = built(write(root, edits), layer=1)[1]
    shutil.rmtree(root / ".edgewise")
    assert updated == built(root, layer=1)[1] != before
    assert [edge.target for edge in updated if (edge.path, edge.name) == ("Main.kt", "format")] == ["Format.kt::format"]


def test_the_language_that_the_docs_add_works(tmp_path):
    page = (CHECKOUT / "docs/languages.md").read_text()
    manifest, query = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("toml", "scheme"))
    spec = LanguageSpec("gleam", write(tmp_path, {"graph.scm": query}), "gleam", **tomllib.loads(manifest))
    code = b"import shop/cart\npub fn run(check) {\n  check(cart.add(1))\n}\n"
    facts = Implementation(spec).extract(Source("src/main.gleam", code))
    assert [definition.signature for definition in facts.definitions[1:]] == ["pub fn run(check)"]
    assert [(use.name, use.receiver, use.local) for use in facts.body.uses] == [
        ("cart", (), False),
        ("check", (), True),
        ("add", ("cart",), False),
    ]
    assert all(f"| `{language}` |" in page for language in LANGUAGES)
