"""A SCIP index as truth. It is encoded here byte by byte, so the reader's schema is checked too."""

import pytest

import edgewise
from support import write

SOURCE = """
    class Kiln:
        def fire(self): ...
    class Oven(Kiln):
        def fire(self): ...
    def bake(oven: Oven, callback):
        "é🐐"; oven.fire()
        callback()
        print(Kiln())
    """


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def field(tag, value):
    if isinstance(value, int):
        return number(tag << 3) + number(value)
    data = value.encode() if isinstance(value, str) else value
    return number(tag << 3 | 2) + number(len(data)) + data


def index(encoding, column_of_fire, typed_ranges):
    own = "scip-python python bakery 1 main/"
    occurrences = [
        (0, 6, 10, f"{own}Kiln#", 1),
        (1, 8, 12, f"{own}Kiln#fire().", 1),
        (2, 6, 10, f"{own}Oven#", 1),
        (2, 11, 15, f"{own}Kiln#", 8),
        (3, 8, 12, f"{own}Oven#fire().", 1),
        (4, 15, 19, f"{own}Oven#", 8),
        (4, 21, 29, "local 0", 1),
        (5, column_of_fire, column_of_fire + 4, f"{own}Kiln#fire().", 8),  # The graph says that it is the oven's.
        (6, 4, 12, "local 0", 8),
        (7, 4, 9, "scip-python python python-stdlib 3 builtins/print().", 8),
        (7, 10, 14, f"{own}Kiln#", 8),
    ]
    document = field(1, "main.py") + field(6, encoding)
    for *span, symbol, roles in occurrences:
        place = field(8, b"".join(map(field, (1, 2, 3), span))) if typed_ranges else field(1, bytes(span))
        document += field(2, place + field(2, symbol) + field(3, roles))
    document += field(3, field(1, f"{own}Oven#fire().") + field(4, field(1, f"{own}Kiln#fire().") + field(3, 1)))
    return field(1, field(2, field(1, "indexer") + field(2, "1.0"))) + field(2, document)


@pytest.mark.parametrize("form", [(0, 16, False), (1, 19, True), (2, 16, True), (3, 15, False)])
def test_each_encoding_and_form_of_range(tmp_path, form):
    with edgewise.open(write(tmp_path, {"main.py": SOURCE, "index.scip": index(*form)}), refresh=False) as graph:
        graph.index()
        report = graph.accuracy(truth=tmp_path / "index.scip")
    found = {score.kind: (score.right, score.edges, score.sites) for score in report.results if score.by == "all"}
    assert found == {"call": (1, 2, 2), "type_ref": (1, 1, 1), "inherits": (1, 1, 1), "overrides": (1, 1, 1)}
    assert (report.oracle, report.judged, report.unjudged) == ("indexer 1.0", 3, 1)


def test_an_index_of_other_sources_gives_no_score(tmp_path):
    write(tmp_path, {"main.py": "    pass" + SOURCE, "index.scip": index(2, 16, False)})
    with edgewise.open(tmp_path) as graph, pytest.raises(edgewise.EdgewiseError, match="truth for other sources"):
        graph.accuracy(truth=tmp_path / "index.scip")
