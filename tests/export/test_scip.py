"""Reads the export back with SCIP's own schema, which Go's module cache supplies."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.unknown_fields import UnknownFieldSet

from support import write

MODULE = "github.com/sourcegraph/scip@v0.5.2"
NAME = r"(?:[\w+$-]+|`(?:[^`]|``)+`)"
SYMBOL = re.compile(rf"(?:(?:[^ ]|  )+ ){{4}}(?:{NAME}(?:[/#.:!]|\([\w+$-]*\)\.))+", re.ASCII)
TAB = "class Tab:\n    sum = 0\n\n    def add(self):\n        self.sum += 1\n        return self.sum\n"
PREFIX = "edgewise . my  shop . "


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    command = ["go", "mod", "download", "-json", MODULE]
    done = subprocess.run(command, cwd=tmp_path_factory.mktemp("go"), capture_output=True, check=True)
    bindings = Path(json.loads(done.stdout)["Dir"], "bindings/go/scip/scip.pb.go").read_text()
    compiled = bindings.partition("file_scip_proto_rawDesc = []byte{")[2].partition("}")[0]
    return descriptor_pool.DescriptorPool().AddSerializedFile(bytes.fromhex("".join(re.findall(r"0x(..)", compiled))))


def test_the_official_schema_reads_it(shop, schema, tmp_path):
    overloads = "class Till { void Pay() { Pay(1); } void Pay(int a) { } }\n"
    write(shop.root, {"Till.cs": overloads, "tab.py": TAB})
    shop.export("scip", tmp_path / "index.scip")
    index = message_factory.GetMessageClass(schema.message_types_by_name["Index"])()
    index.ParseFromString((tmp_path / "index.scip").read_bytes())
    assert (index.metadata.tool_info.name, index.metadata.project_root) == ("edgewise", shop.root.as_uri())

    documents = {document.relative_path: document for document in index.documents}
    described = {each.symbol: each for document in index.documents for each in document.symbols}
    external = {each.symbol: each.display_name for each in index.external_symbols}
    assert external["edgewise . . . json.dumps."] == "dumps"
    assert len(described) == shop.sql("SELECT count(*) FROM symbols")[0][0]
    assert len(documents) == len(index.documents) == 6
    for document in index.documents:
        assert document.language in schema.enum_types_by_name["Language"].values_by_name
        assert (
            schema.enum_types_by_name["PositionEncoding"].values_by_number[document.position_encoding].name[:5]
            == "UTF32"
        )
        assert not any(len(UnknownFieldSet(each)) for each in (document, *document.occurrences, *document.symbols))
        for occurrence in document.occurrences:
            assert SYMBOL.fullmatch(occurrence.symbol)
            assert occurrence.symbol in (described if occurrence.symbol.startswith(PREFIX) else external)

    def places(path, symbol):
        return [(*each.range, each.symbol_roles) for each in documents[path].occurrences if each.symbol == symbol]

    add = PREFIX + "shop/`cart.py`/Cart#add()."
    assert places("shop/cart.py", add) == [(3, 8, 11, 1)]
    assert (3, 22, 25, 0) in places("app/main.py", add)
    assert places("app/main.py", PREFIX + "shop/`cart.py`/Cart#")[0] == (0, 22, 26, 2)
    assert places("shop/cart.py", "edgewise . . . json.dumps.") == [(5, 20, 25, 0)]
    assert described[add].documentation[0].startswith("Adds. </script>")
    assert described[add].signature_documentation.text == "def add(self, item)"
    assert described[add].kind == described[add].Kind.Value("Method")
    [overridden] = described[PREFIX + "shop/`cart.py`/GiftCart#total()."].relationships
    assert (overridden.symbol, overridden.is_implementation) == (PREFIX + "shop/`cart.py`/Cart#total().", True)
    assert places("tab.py", PREFIX + "`tab.py`/Tab#sum.")[1:] == [(4, 13, 16, 4 | 8), (5, 20, 23, 8)]
    [call] = [each for each in documents["Till.cs"].occurrences if not each.symbol_roles]
    assert places("Till.cs", call.symbol)[0][1] == overloads.index("Pay(int")
