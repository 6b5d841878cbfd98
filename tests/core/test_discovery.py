import subprocess

import pytest

import edgewise
from support import run, run_json, write


def indexed(root):
    with edgewise.open(root) as graph:
        graph.index()
        files = [path for (path,) in graph.sql("SELECT path FROM symbols WHERE kind = 'module' ORDER BY 1")]
        return files, {note.path: note.reason for note in graph.status().skipped}


def test_ignore_files_mean_what_they_mean_to_git(tmp_path):
    names = ["a.py", "a_gen.py", "keep_gen.py", "top.py", "build/x.py", "#odd.py", "docs/a/b/conf.py", "docs/use.py"]
    names += [f"pkg/{name}" for name in ("top.py", "b_gen.py", "c_gen.py", "local.py", "build/y.py", "deep/local.py")]
    ignores = {
        ".gitignore": b"\xef\xbb\xbf# generated\r\n*_gen.py\r\n!keep_gen.py\r\n/top.py\r\n"
        b"build/\r\n\\#odd.py\r\ndocs/**/conf.py\r\n",
        "pkg/.gitignore": "!b_gen.py\n/local.py\n[\n",
    }
    write(tmp_path, dict.fromkeys(names, "") | ignores)
    files, skipped = indexed(tmp_path)
    assert skipped["build/"] == skipped["pkg/c_gen.py"] == "ignored by .gitignore"
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path, text=True).split()
    assert files == sorted(path for path in listed if path.endswith(".py")) == indexed(tmp_path)[0]
    assert not [path for path in listed if path.startswith(".edgewise")]


def test_what_is_not_the_projects_own_source_is_left_out(tmp_path):
    files = {f"{folder}/m.py": "" for folder in ("tools", "node_modules/x", "tree", "sub", "env", "target")}
    files |= {"tools/pyvenv.cfg": "", "tree/.git": "gitdir: ../.git/worktrees/tree", "target/CACHEDIR.TAG": ""}
    files |= dict.fromkeys(("vendor/chart/chart.js", "vendor/chart/chart.min.js", "vendor/own/m.py"), "")
    assert indexed(write(tmp_path, files | {"sub/.git": "gitdir: ../.git/modules/sub"})) == (
        ["env/m.py", "sub/m.py", "vendor/own/m.py"],
        {
            "node_modules/": "installed dependencies",
            "target/": "cache folder",
            "tools/": "virtual environment",
            "tree/": "nested git worktree",
            "vendor/chart/": "a vendored build of a library",
        },
    )


@pytest.mark.parametrize(("name", "head"), [("edgewise.toml", ""), ("pyproject.toml", "[tool.edgewise]\n")])
def test_include_and_exclude(tmp_path, name, head):
    settings = f'{head}include = ["src/"]\nexclude = ["*_pb2.py"]\n'.replace("\n", "\r\n").encode("utf-8-sig")
    write(tmp_path, {"src/a/b.py": "", "src/a_pb2.py": "", "other.py": "", name: settings})
    assert indexed(tmp_path) == (
        ["src/a/b.py"],
        {"other.py": "outside the include setting", "src/a_pb2.py": "matches the exclude setting"},
    )
    assert "matches the exclude setting" in run(tmp_path, "status").stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("exclude = [", "edgewise.toml is not valid TOML"),
        ('exclude = "docs"', "exclude must be a list"),
        ("file_seconds = -1", "file_seconds must be a number above 0"),
        ("trust = true", "unknown setting 'trust'"),
    ],
)
def test_bad_settings_are_explained(tmp_path, settings, message):
    assert message in run(write(tmp_path, {"edgewise.toml": settings}), "index", code=1).stderr


def test_commands_work_from_any_folder(tmp_path):
    root = write(tmp_path / "project", {"a.py": "def f(): ...\n", "deep/er/b.py": "from a import f\nf()\n"})
    assert "`edgewise resolve` builds one" in run(root, "callers", "f", code=1).stderr
    run(tmp_path, "index", "project")
    expected = run_json(root, "callers", "f")
    assert expected["total"] == 1
    assert run_json(root / "deep/er", "callers", "f") == expected
    assert run_json(tmp_path, "-C", "project", "callers", "f") == expected
    assert run_json(tmp_path, "callers", "f", "-C", "project/deep") == expected
    assert run_json(root / "deep/er", "resolve", "b.py:2")["results"] == expected["results"]
    assert "does not exist" in run(tmp_path, "resolve", "nowhere", code=2).stderr
