"""The indexed files are those that git lists."""

import os
import random
import subprocess

import pytest

import edgewise
from edgewise.languages.catalog import list_files
from edgewise.workspace.settings import Settings
from support import write

FOLDERS = ["a", "b", "build", "a b", "[x]", "é"]
NAMES = ["m.py", "n.py", "a.py", "m_gen.py", "#x.py", "!y.py", "q?.py", "M.js", "notes.txt"]
PARTS = [*FOLDERS, *NAMES, "*", "*", "**", "*.py", "?.py", "[a-m]*", "[!m].py", "[[:upper:]]*", "\\#x.py", "m*", "["]


def git(folder, *words):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *settings, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def committed(folder, files):
    git(write(folder, files), "init", "-q")
    git(folder, "add", "-f", ".")
    git(folder, "commit", "-qm", "first")
    return folder


def listing(root):
    return list_files(root, Settings(), root / ".edgewise")


def everything(root):
    found = listing(root)
    return sorted([*found.files, *found.others])


def listed_by_git(folder):
    return sorted(git(folder, "ls-files", "-zco", "--exclude-standard").split("\0")[:-1])


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "settings"))
    return home


def ignore_file(draw):
    def pattern():
        middle = "/".join(draw.choices(PARTS, k=draw.choice([1, 1, 1, 2, 3])))
        return draw.choice(["", "", "!", "/", "!/"]) + middle + draw.choice(["", "", "", "/", " "])

    return "".join(f"{pattern()}\n" for _ in range(draw.randint(1, 5))).encode()


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDGEWISE_TEST_TREES", 40))))
def test_generated_trees(tmp_path, own_home, seed):
    draw = random.Random(seed)
    folders = ["".join(f"{name}/" for name in draw.choices(FOLDERS, k=draw.randint(0, 3))) for _ in range(10)]
    files = sorted({draw.choice(folders) + draw.choice(NAMES) for _ in range(40)})
    ignores = {f"{folder}.gitignore": ignore_file(draw) for folder in ("", *draw.sample(folders, 2))}
    write(tmp_path, dict.fromkeys(files, "") | ignores)
    without_repository = everything(tmp_path)
    git(tmp_path, "init", "-q")
    assert without_repository == listed_by_git(tmp_path)

    tracked = draw.sample(files, 8)
    git(tmp_path, "--literal-pathspecs", "add", "-f", *tracked)
    write(tmp_path, {".git/info/exclude": ignore_file(draw)})
    write(own_home, {"git/ignore": ignore_file(draw)})
    assert everything(tmp_path) == listed_by_git(tmp_path)
    assert set(listing(tmp_path).files) == {path for path in listed_by_git(tmp_path) if path.endswith((".py", ".js"))}
    for inner in {path.partition("/")[0] for path in tracked if "/" in path}:
        assert everything(tmp_path / inner) == listed_by_git(tmp_path / inner)


def test_a_tracked_file_counts_whatever_stands_beside_it(tmp_path):
    own = ["build/steps.py", "tools/run.py", "vendor/chart/chart.js", "src/node_modules/own/index.js"]
    beside = {".gitignore": "build/\n", "tools/pyvenv.cfg": "", "vendor/chart/chart.min.js": ""}
    copied = {"api/vendor/modules.txt": "", "api/vendor/lib/lib.go": ""}
    committed(tmp_path, dict.fromkeys([*own, "gone.py"], "") | beside | copied)
    write(tmp_path, {"gone.py": None, "build/made.py": "", "tools/bin/activate_this.py": ""})
    found = listing(tmp_path)
    assert sorted(found.files) == sorted([*own, "vendor/chart/chart.min.js"])
    assert found.skipped["api/vendor/"] == "installed dependencies"
    assert not found.lost


def test_submodules_worktrees_and_sparse_checkouts(tmp_path):
    library = committed(tmp_path / "library", {"made.py": "", ".gitignore": "made*\n"})
    main = committed(tmp_path / "what? #1", {"app/a.py": "", "core/b.py": ""})
    git(main, "submodule", "-q", "add", str(library), "app/lib")
    git(main, "commit", "-qm", "second")
    git(main, "worktree", "add", "-q", "trees/other")
    other = main / "trees/other"
    git(other, "submodule", "-q", "update", "--init")
    write(other, {"app/lib/new.py": "", "app/lib/made_too.py": ""})
    git(other, "sparse-checkout", "set", "app")
    assert sorted(listing(main).files) == ["app/a.py", "app/lib/made.py", "core/b.py"]
    assert listing(main).skipped == {"trees/other/": "nested git worktree"}
    found = listing(other)
    assert sorted(found.files) == ["app/a.py", "app/lib/made.py", "app/lib/new.py"]
    assert (found.absent, found.repositories) == ({"core/b.py"}, ["app/lib/"])
    assert "library/made.py" in listing(tmp_path).files


def test_a_root_that_its_repository_ignores_is_a_plain_folder(tmp_path):
    committed(tmp_path, {".gitignore": "downloads/\n"})
    write(tmp_path, {"downloads/kit/a.py": "", "downloads/kit/b.py": "", "downloads/kit/.gitignore": "b.py\n"})
    assert list(listing(tmp_path / "downloads/kit").files) == ["a.py"]


def test_a_tracked_folder_that_became_a_link_is_not_followed(tmp_path):
    root = committed(tmp_path / "project", {"lib/a.py": "", "lib/notes.txt": ""})
    (root / "lib").rename(tmp_path / "outside")
    (root / "lib").symlink_to(tmp_path / "outside")
    assert everything(root) == []


def test_nothing_of_the_repository_runs(tmp_path, monkeypatch):
    script = f"#!/bin/sh\ntouch {tmp_path}/mark\n"
    root = committed(tmp_path / "project", {"bin/git": script, "src/a.py": "", ".gitattributes": "* filter=own\n"})
    (root / "bin/git").chmod(0o755)
    for key in ("core.fsmonitor", "filter.own.clean", "core.pager"):
        git(root, "config", key, str(root / "bin/git"))
    write(root, {"src/a.py": "x = 1\n", "src/b.py": ""})
    monkeypatch.setenv("PATH", f"{root}/bin:bin:{os.environ['PATH']}")
    assert sorted(listing(root).files) == ["bin/git", "src/a.py", "src/b.py"]
    assert sorted(listing(root / "src").files) == ["a.py", "b.py"]
    assert not (tmp_path / "mark").exists()


def test_a_machine_without_git(tmp_path, monkeypatch):
    ignores = {".gitignore": "*\n!*/\n!*.py\n", "a/.gitignore": "made.py\n", ".git/info/exclude": ""}
    write(tmp_path, dict.fromkeys(["a/m.py", "a/made.py", "a/b/made.py", "a/m.js", "made.py"], "") | ignores)
    monkeypatch.setenv("PATH", "")
    assert sorted(listing(tmp_path).files) == ["a/m.py", "made.py"]


def test_a_long_lived_process_notices_what_git_is_told(tmp_path, own_home):
    root = committed(tmp_path, {"cart.py": "def price(): ...\n"})
    write(root, {"m.py": "from cart import price\nprice()\n", ".git/info/exclude": "m.py\n"})
    with edgewise.open(root) as graph:
        graph.index()

        def callers():
            return [len(graph.callers("price")) for _ in range(5)]

        assert callers() == [0] * 5
        write(root, {".git/info/exclude": ""})
        assert callers() == [1] * 5
        write(own_home, {"git/ignore": "m.py\n"})
        assert callers() == [0] * 5
        git(root, "add", "-f", "m.py")
        assert callers() == [1] * 5
