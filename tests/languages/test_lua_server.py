"""Layer 2 for a language without code of its own, from a shipped TOML file or from the user's."""

import json
import os
import shutil
from pathlib import Path

import edgewise
from edgewise.lsp.servers import known_servers
from support import built, write

# Only inference of what `open` returns can tell the two `total` functions apart.
PROJECT = {
    "shop/cart.lua": """
        local Cart = {}
        Cart.__index = Cart
        function Cart:total() return 0 end
        local M = {}
        function M.open() return setmetatable({}, Cart) end
        return M
    """,
    "shop/invoice.lua": """
        local Invoice = {}
        function Invoice:total() return 1 end
        return Invoice
    """,
    "main.lua": """
        local carts = require("shop.cart")
        local open = carts.open
        local invoice = open()
        print(invoice:total())
    """,
}


def total(found):
    best = max((edge for edge in found if edge.name == "total"), key=lambda edge: edge.confidence)
    return best.target, best.evidence, best.confidence >= 0.9


def test_the_server_corrects_a_guess(tmp_path):
    write(tmp_path, PROJECT)
    assert total(built(tmp_path, layer=1)[1]) == ("shop/invoice.lua::Invoice.total", "receiver-name", False)
    summary, found = built(tmp_path)
    assert (summary.complete, summary.warnings) == (True, ())
    assert total(found) == ("shop/cart.lua::Cart.total", "lua-language-server", True)
    assert {edge.target for edge in found if (edge.kind, edge.name) == ("call", "open")} == {"shop/cart.lua::M.open"}
    assert {(edge.name, edge.target) for edge in found if edge.path == "main.lua"} >= {
        ("cart", "shop/cart.lua"),
        ("print", "print"),
    }


def test_a_plugin_or_add_on_of_the_repository_runs_only_with_trust(tmp_path):
    root, markers = tmp_path / "project", tmp_path / "markers"
    markers.mkdir()
    settings = {"runtime.plugin": "plugin.lua", "workspace.userThirdParty": [str(root / "addons")]}
    scripts = {"plugin.lua": "plugin", "addons/one/config.lua": "add-on"}
    write(root, {name: f'io.open("{markers / marker}", "w"):close()\n' for name, marker in scripts.items()})
    write(root, PROJECT | {".luarc.json": json.dumps(settings)})
    before = set(root.rglob("*"))
    assert total(built(root)[1])[1] == "lua-language-server"
    assert os.listdir(markers) == []
    shutil.rmtree(root / ".edgewise")
    assert set(root.rglob("*")) == before
    with edgewise.open(root, trust=True) as graph:
        graph.resolve()
    assert "plugin" in os.listdir(markers)


def test_a_file_in_the_users_folder_gives_a_language_layer_2(tmp_path, monkeypatch):
    program = known_servers()["lua-language-server"].find(None)
    description = f"""
        languages = ["lua"]
        default = true
        programs = ["{program}"]
        arguments = ["--logpath={{scratch}}", "--metapath={{scratch}}"]
    """
    write(Path(os.environ["XDG_CONFIG_HOME"]), {"edgewise/language_servers/mine.toml": description})
    # The shipped description finds no server now.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert total(built(write(tmp_path / "project", PROJECT))[1]) == ("shop/cart.lua::Cart.total", "mine", True)
