"""The installed language server, driven by pygls's client."""

import asyncio

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

import edgewise
from support import EDGEWISE

FILES = {
    "wide.py": 'from shop.cart import price\nprint("🍵🍵", price("x"))\n',
    "tab.py": "class Tab:\n    sum = 0\n    def add(self):\n        self.sum = self.sum + 1\n",
    "odd dir/tea.rb": "def brew\nend\n\ndef serve\n  brew()\nend\n",
    "guess.py": "class A:\n    def shine(self): ...\nclass B:\n    def shine(self): ...\ndef f(x):\n    x.shine()\n",
}


class Editor:
    def __init__(self, root, loop):
        self.root, self.loop, self.messages = root, loop, []
        self.client = LanguageClient("editor", "1")
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda told: self.messages.append(told.message))

    def ask(self, method, parameters):
        async def request():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, parameters), 120)

        return self.loop.run_until_complete(request())

    def tell(self, method, parameters):
        async def notify():
            self.client.protocol.notify(method, parameters)

        self.loop.run_until_complete(notify())

    def at(self, name, line, character):
        document = types.TextDocumentIdentifier((self.root / name).as_uri())
        return {"text_document": document, "position": types.Position(line, character)}

    def places(self, locations):
        prefix = f"{self.root.as_uri()}/"
        return [
            (each.uri.removeprefix(prefix), each.range.start.line, each.range.start.character) for each in locations
        ]

    def definition(self, *place):
        return self.places(self.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(**self.at(*place))))


@pytest.fixture(scope="module")
def editor(make_shop):
    root = make_shop(FILES)
    with edgewise.open(root) as graph:
        graph.resolve()
    editor = Editor(root, asyncio.new_event_loop())
    editor.loop.run_until_complete(editor.client.start_io(EDGEWISE, "lsp"))
    editor.ask(types.INITIALIZE, types.InitializeParams(types.ClientCapabilities(), root_uri=root.as_uri()))
    editor.tell(types.INITIALIZED, types.InitializedParams())
    yield editor
    editor.ask(types.SHUTDOWN, None)
    editor.tell(types.EXIT, None)
    assert editor.loop.run_until_complete(asyncio.wait_for(editor.client._server.wait(), 60)) == 0
    editor.loop.run_until_complete(editor.client.stop())
    editor.loop.close()


def test_definition_in_any_language_and_past_wide_characters(editor):
    assert editor.definition("shop/checkout.py", 4, 10) == [("shop/cart.py", 3, 8)]
    assert editor.definition("wide.py", 1, 14) == [("shop/cart.py", 12, 4)]
    assert editor.definition("odd dir/tea.rb", 4, 3) == [("odd%20dir/tea.rb", 0, 4)]


@pytest.mark.parametrize("place", [("wide.py", 1, 12), ("wide.py", 99, 0), ("none.py", 0, 0), ("../out.py", 0, 0)])
def test_where_nothing_is_named_there_is_no_definition(editor, place):
    assert editor.definition(*place) == []


def test_a_guess_is_said_to_be_one(editor):
    assert editor.definition("guess.py", 5, 7) == [("guess.py", 1, 8), ("guess.py", 3, 8)]
    assert "candidates by name" in editor.messages[-1]


def test_references(editor):
    wanted = types.ReferenceParams(context=types.ReferenceContext(True), **editor.at("shop/cart.py", 12, 5))
    assert editor.places(editor.ask(types.TEXT_DOCUMENT_REFERENCES, wanted)) == [
        ("shop/cart.py", 12, 4),
        ("shop/cart.py", 4, 15),
        ("shop/checkout.py", 0, 28),
        ("shop/checkout.py", 5, 11),
        ("wide.py", 0, 22),
        ("wide.py", 1, 14),
    ]


def test_implementations(editor):
    wanted = types.ImplementationParams(**editor.at("shop/checkout.py", 4, 10))
    assert editor.places(editor.ask(types.TEXT_DOCUMENT_IMPLEMENTATION, wanted)) == [("shop/cart.py", 8, 8)]


def test_call_hierarchy(editor):
    wanted = types.CallHierarchyPrepareParams(**editor.at("shop/cart.py", 3, 9))
    [item] = editor.ask(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, wanted)
    [caller] = editor.ask(types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item))
    [callee] = editor.ask(types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(item))
    assert (caller.from_.name, str(caller.from_ranges[0])) == ("checkout", "4:9-4:12")
    assert (callee.to.name, str(callee.from_ranges[0])) == ("price", "4:15-4:20")


def test_workspace_symbols(editor):
    found = editor.ask(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("gift"))
    assert (found[0].name, found[0].kind) == ("GiftCart", types.SymbolKind.Class)
    assert "brew" in [each.name for each in editor.ask(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(""))]


def test_unsaved_lines_move_the_places(editor):
    file = editor.root / "shop/decoy.py"
    document = types.TextDocumentItem(file.as_uri(), "python", 1, "# one\n# two\n" + file.read_text())
    editor.tell(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(document))
    assert editor.definition("shop/decoy.py", 8, 14) == [("shop/decoy.py", 3, 8)]


def test_reads_and_writes_are_told_apart(editor):
    found = editor.ask(
        types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, types.DocumentHighlightParams(**editor.at("tab.py", 1, 5))
    )
    kinds = types.DocumentHighlightKind
    assert [(each.range.start.character, each.kind) for each in found[1:]] == [(13, kinds.Write), (24, kinds.Read)]
    document = {"uri": (editor.root / "tab.py").as_uri()}
    asked = {"textDocument": document, "position": {"line": 1, "character": 5}, "kinds": ["read"]}
    assert [each["range"]["start"]["character"] for each in editor.ask("edgewise/references", asked)] == [24]
