"""`impact` of a symbol and of a diff."""

import subprocess
import textwrap

import pytest

import edgewise
from support import run, run_json, write

MAIL = textwrap.dedent("""\
    RETRIES = 3


    def send(to, body, urgent=False):
        return to, body, RETRIES


    class Box:
        def __init__(self, size):
            self.size = size

        def put(self, item):
            return send(item, "put")

        def seal(self):
            return "sealed", self.size


    class Crate(Box):
        def put(self, item):
            return None
""")
FILES = {
    "post/__init__.py": "",
    "post/mail.py": MAIL,
    "post/decoy.py": "def send(to):\n    return to\n\n\nsend(1)\n",
    "post/office.py": """
        from post.mail import Box, Crate
        from post.mail import send as dispatch


        def plain():
            dispatch("a", "b")


        def hurried():
            dispatch("a", "b", urgent=True)


        def forwarded(*parts):
            dispatch(*parts)


        def pack(box: Box):
            box.put("x")
            box.seal()


        def build():
            return Crate(3)
    """,
    "tests/conftest.py": "import pytest\nfrom post.office import build\n@pytest.fixture\ndef crate():\n    build()\n",
    "tests/test_crate.py": "def test_crate(crate): ...\n",
    "tests/test_office.py": "from post.office import pack\n\n\ndef test_pack():\n    pack(None)\n",
    "tests/test_other.py": "def test_other(): ...\n",
}


def git(root, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Change")


@pytest.fixture
def post(tmp_path):
    git(write(tmp_path, FILES), "init")
    commit(tmp_path)
    with edgewise.open(tmp_path) as graph:
        graph.index()
        yield graph


def edit(graph, old, new, **options):
    assert old in MAIL
    write(graph.root, {"post/mail.py": MAIL.replace(old, new)})
    return graph.impact(diff="HEAD", **options)


def sites(breaks):
    return [each.source.partition("::")[2] or each.kind for each in breaks]


def test_dependents_by_distance_through_dispatch_and_the_tests_that_reach_them(post):
    impact = post.impact("mail.send")
    found = {each.id.partition("::")[2]: each for each in impact}
    assert [found[name].distance for name in ("Box.put", "pack", "test_pack")] == [1, 2, 3]
    assert found["test_pack"].confidence < found["pack"].confidence < found["Box.put"].confidence
    assert "Crate.put" not in found
    assert "tests/test_office.py" in impact.tests
    assert post.impact("Crate.put")[0].relation == "dispatch"
    assert {"type_ref", "inherits"} <= {each.relation for each in post.impact("Box", depth=1)}
    assert "tests/test_crate.py" in post.impact("Box.__init__").tests
    assert run(post.root / "tests", "impact", "mail.send", "--tests").stdout.count("test_office.py\n")


def test_calls_that_no_longer_fit(post):
    assert not post.impact(diff="HEAD").changes
    impact = edit(post, "body, urgent=False", "body")
    assert [(each.id, each.change) for each in impact.changes] == [("post/mail.py::send", "signature")]
    assert (sites(impact.breaks), sites(impact.unjudged), impact.broken) == (["hurried"], ["forwarded"], True)
    assert impact.breaks[0].text == 'dispatch("a", "b", urgent=True)'
    assert sites(edit(post, "urgent=False", "*, urgent").breaks) == ["Box.put", "plain"]
    assert sites(edit(post, "(self, size)", "(self, size, colour)").breaks) == ["build"]
    assert sites(edit(post, 'send(item, "put")', "send(item)").breaks) == ["Box.put"]
    assert not edit(post, "urgent=False", "urgent=False, copy=None").breaks
    swapped = edit(post, "(to, body,", "(body, to,")
    assert not swapped.breaks
    assert "argument 1 went to to and now goes to body" in [each.reason for each in swapped.unjudged]


def test_an_override_that_no_longer_matches(post):
    impact = edit(post, "item):\n        return send", "item, wrapped=False):\n        return send")
    assert [(each.kind, each.source) for each in impact.breaks] == [("overrides", "post/mail.py::Crate.put")]
    assert impact.broken
    renamed = edit(post, "item):\n        return send", "thing):\n        return send")
    assert ([each.reason for each in renamed.breaks], renamed.broken) == (
        ["has the parameter item where its base has thing"],
        False,
    )


def test_a_new_decorator_may_supply_an_argument(post):
    impact = edit(post, "def send(to,", "@connected\ndef send(connection, to,")
    assert impact.breaks
    assert not impact.broken


def test_a_renamed_function_breaks_its_users_under_any_alias(post, monkeypatch):
    monkeypatch.setenv("EDGEWISE_INDEX_DIR", str(post.root / ".edgewise"))
    impact = edit(post, "def send(", "def deliver(")
    assert [(each.old_id, each.change) for each in impact.changes] == [("post/mail.py::send", "renamed")]
    assert sites(impact.breaks) == ["Box.put", "import", "plain", "hurried", "forwarded"]
    assert impact.broken
    assert "renamed to post/mail.py::deliver" in impact.breaks[0].reason
    assert "tests/test_office.py" in impact.tests
    assert post.status().fresh


def test_a_removed_method_and_a_removed_file(post):
    impact = edit(post, '    def seal(self):\n        return "sealed", self.size\n', "")
    assert [(each.text, each.reason) for each in impact.breaks] == [("box.seal()", "seal was removed")]
    write(post.root, {"post/mail.py": None})
    impact = post.impact(diff="HEAD")
    assert {"import", "plain", "build"} <= set(sites(impact.breaks))
    assert {each.path for each in impact.breaks} == {"post/office.py"}


def test_what_was_only_read_is_missed_too(tmp_path):
    rest = "def use():\n    return [hook, 'spare'], LIMIT\n# hook\n"
    with edgewise.open(write(tmp_path, {"a.py": rest})) as graph:
        graph.index()
        impact = graph.impact(before={"a.py": "LIMIT = 1\ndef hook(): ...\ndef spare(): ...\n" + rest})
    assert (2, "a.py::hook") in [(each.line, each.target) for each in impact.breaks]
    assert any("spare was removed, and is named in text" in each for each in impact.warnings)


def test_a_move_that_leaves_an_import_behind_breaks_nothing(post):
    moved = MAIL[: MAIL.index("class Box")]
    write(post.root, {"post/wire.py": moved})
    impact = edit(post, moved, "from post.wire import send\n")
    assert ("post/wire.py::send", "renamed") in [(each.id, each.change) for each in impact.changes]
    assert not impact.breaks


def test_an_edit_is_judged_from_its_earlier_text_without_git(tmp_path):
    with edgewise.open(write(tmp_path, {"a.py": "def f(x, y): ...\nf(1)\n"})) as graph:
        graph.index()
        assert graph.impact(before={"a.py": "def f(x): ...\nf(1)\n"}).breaks[0].reason == "does not pass y"
    assert "git repository" in run(tmp_path, "impact", "--diff", code=1).stderr


def test_a_range_is_judged_as_it_was_whatever_is_checked_out(post):
    edit(post, "body, urgent=False", "body")
    commit(post.root)
    assert sites(post.impact(diff="HEAD~...HEAD").breaks) == ["hurried"]
    write(post.root, {"post/mail.py": MAIL.replace("\n", "\r\n").encode()})
    assert not post.impact(diff="HEAD~").changes
    assert sites(post.impact(diff="HEAD~..HEAD").breaks) == ["hurried"]


def test_check_markdown_and_json(post):
    run(post.root, "impact", "--diff", "--check")
    write(post.root, {"post/a|`<b>.py": "from post.mail import send\nsend(1, 2, urgent='`|<i>')\n"})
    edit(post, "body, urgent=False", "body")
    printed = run(post.root, "impact", "--diff", "--check", "--markdown", code=1).stdout
    assert "| `` post/a\\|`<b>.py:2 `` | `` send(1, 2, urgent='`\\|<i>') `` |" in printed
    assert "passes urgent=, which is not taken" in run(post.root, "impact", "--diff", "HEAD").stdout
    assert run_json(post.root, "impact", "--diff")["breaks"][1]["line"] == 10
    run(post.root, "impact", code=2)


def test_git_runs_nothing_of_the_repository_and_takes_no_revision_for_an_option(post):
    mark = post.root / "ran"
    script = write(post.root, {"spy.sh": f"#!/bin/sh\ntouch '{mark}'\n", ".gitattributes": "* filter=x diff=x\n"})
    (script / "spy.sh").chmod(0o755)
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external"):
        git(post.root, "config", key, str(script / "spy.sh"))
    assert edit(post, "body, urgent=False", "body").broken
    for revision in (f"--output={mark}", f"HEAD..--output={mark}", "nowhere", ":post/mail.py"):
        with pytest.raises(edgewise.UsageError):
            post.impact(diff=revision)
    assert not mark.exists()
    subprocess.run(["git", "diff"], cwd=post.root, capture_output=True)
    assert mark.exists()


def edited(root, files, name, old, new):
    """The impact of one replacement in a file."""
    with edgewise.open(write(root, files)) as graph:
        before = (root / name).read_text()
        (root / name).write_text(before.replace(old, new))
        graph.index()
        return graph.impact(before={name: before})


def test_a_dropped_reexport_breaks_its_importers(tmp_path):
    files = {
        "kit/__init__.py": "from .tools.saw import cut, sand\n",
        "kit/tools/__init__.py": "",
        "kit/tools/saw.py": "def cut(): ...\ndef sand(): ...\n",
        "app/use.py": "from kit import cut, sand\ncut()\n",
        "app/decoy.py": "from kit.tools.saw import cut\ndef work(cut): cut()\n",
    }
    answer = edited(tmp_path, files, "kit/__init__.py", "cut, ", "")
    assert [(each.path, each.line, each.kind) for each in answer.breaks] == [
        ("app/use.py", 1, "import"),
        ("app/use.py", 2, "call"),
    ]
    assert answer.broken


def test_a_dropped_export_breaks_its_importers(tmp_path):
    files = {"a.ts": "export function cut() {}\nexport const n = 1;\n", "b.ts": 'import { cut as c } from "./a";\n'}
    answer = edited(tmp_path, files, "a.ts", "export function", "function")
    assert [(each.path, each.target) for each in answer.breaks] == [("b.ts", "a.ts::cut")]


@pytest.mark.parametrize(("new", "changes"), [("import re, os, sys", []), ("import re", ["a.py"])])
def test_only_a_dropped_import_changes_a_module(tmp_path, new, changes):
    answer = edited(tmp_path, {"a.py": "import os, re\n"}, "a.py", "import os, re", new)
    assert ([each.id for each in answer.changes], answer.breaks) == (changes, ())


def test_a_new_abstract_member_breaks_the_classes_that_lack_it(tmp_path):
    text = """
        interface Tool { use(): void }
        class Saw implements Tool { use() {} }
        class Axe implements Tool { use() {} whet() {} }
    """
    answer = edited(tmp_path, {"a.ts": text}, "a.ts", "use(): void", "use(): void; whet(): void; oil?(): void")
    assert [(each.source, each.reason) for each in answer.breaks] == [("a.ts::Saw", "lacks whet")]
    assert "a.ts::Axe" in [each.id for each in answer]
