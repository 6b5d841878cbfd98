import pytest

import edgewise
from support import run, run_json, write

FILES = {
    "net.py": """
        import requests

        def fetch(url):
            title = "é😀"; requests.get(url)
            # requests.get(url)
            return requests.get(
                url, timeout=3
            )

        for url in ["requests.get(url)"]:
            requests.get(url, verify=False)
    """,
    "ignored/old.py": "requests.get(1)\n",
    ".gitignore": "ignored/\n",
}


@pytest.fixture
def graph(tmp_path):
    with edgewise.open(write(tmp_path, FILES)) as opened:
        yield opened


def test_code_matches_but_comments_strings_and_ignored_files_do_not(graph):
    found = graph.match("requests.get($$$ARGUMENTS)")
    assert [(m.line, m.column, m.end_line, m.captures["ARGUMENTS"]) for m in found] == [
        (4, 19, 4, "url"),
        (6, 12, 8, "url, timeout=3"),
        (11, 5, 11, "url, verify=False"),
    ]
    assert found.warnings == ()
    assert not (graph.root / ".edgewise").exists()


def test_not_and_inside(graph):
    def lines(**conditions):
        return [each.line for each in graph.match("requests.get($$$)", **conditions)]

    assert lines(not_="requests.get($$$, timeout=$T)") == [4, 11]
    assert lines(inside="def $F($$$): $$$") == [4, 6]
    assert lines(inside=["def $F($$$): $$$"], not_=["requests.get($_, timeout=$T)"]) == [4]
    assert lines(inside="while $C: $$$") == []


@pytest.mark.parametrize(
    ("name", "code", "pattern", "text"),
    [
        ("a.go", "package a\nfunc m() { fmt.Println(1) }", "fmt.Println($A)", "fmt.Println(1)"),
        ("a.c", "int m() { return free(p) + 1; }", "free($A)", "free(p)"),
        ("a.h", "auto m() { return std::move(p); }", "std::move($A)", "std::move(p)"),
        ("a.dart", "void m() { print(2); }", "print($A)", "print(2)"),
        ("a.sol", "contract A { function m() public { pay(2); } }", "pay($A)", "pay(2)"),
        ("a.tsx", "const a = <Row id={1} />;", "<Row id={$A} />", "<Row id={1} />"),
        ("a.ts", "class A { run(a: number) { go() } }", "run($A: number) { $$$ }", "run(a: number) { go() }"),
        ("A.java", "class A { int x = y.size(); }", "$A.size()", "y.size()"),
        ("a.rs", "fn m() { x.unwrap(); }", "$A.unwrap()", "x.unwrap()"),
        ("a.php", "<?php $this->save($user);", "$this->save($A)", "$this->save($user)"),
        ("a.rb", "items.push(1)", "$A.push($B)", "items.push(1)"),
    ],
)
def test_a_pattern_is_read_as_its_user_means_it(tmp_path, name, code, pattern, text):
    with edgewise.open(write(tmp_path, {name: code})) as graph:
        assert [each.text for each in graph.match(pattern)] == [text]


def test_the_answer_says_what_it_leaves_out(tmp_path):
    write(tmp_path, FILES | {"a.ml": "let a = 1\n", "b.py": b"\0\1\2\0\0\0", "c.py": 'requests.get("\x1b[2J")\n'})
    done = run(tmp_path, "match", "requests.get($$$)", "--limit", 2)
    assert done.stdout.splitlines()[:2] == ['c.py:1:1  requests.get("\\x1b[2J")', "net.py:4:19  requests.get(url)"]
    assert "2 of 4 matches" in done.stdout
    assert "no grammar for ocaml" in done.stderr
    assert "such as b.py" in done.stderr
    assert run_json(tmp_path, "match", "requests.get($$$)", "--path", "n*.py", "--language", "python")["total"] == 3


@pytest.mark.parametrize(
    ("pattern", "options", "cause"),
    [
        ("", {}, "cannot be a pattern"),
        ("requests.get(", {}, "not one whole"),
        ("a; b", {}, "not one whole"),
        ("$$$", {}, "not one whole"),
        ("requests.get($$$)", {"inside": "def ("}, "not one whole"),
        ("f()", {"language": "ocaml"}, "not a language that can be matched"),
        ("f()", {"path": "../elsewhere"}, "not a file or folder"),
        ("f()", {"limit": -1}, "limit"),
    ],
)
def test_bad_input_is_named(graph, pattern, options, cause):
    with pytest.raises(edgewise.UsageError, match=cause):
        graph.match(pattern, **options)


def test_a_broken_exclusion_is_not_passed_over_in_silence(graph):
    [warning] = graph.match("requests.get($$$)", not_="requests.get(").warnings
    assert "not valid in python" in warning
