"""Updates redo what changed, lose nothing, and give the store of a clean run."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import edgewise
from support import EDGEWISE, PYTHON, run, run_json, wait_until, write

CORE = "press/press/core.py"


def states(summary):
    return {each.name: each.state for each in summary.repositories if each.state != "unchanged"}


def rows(store):
    with edgewise.open(store) as graph:
        return [list(graph.sql(f"FROM {view} ORDER BY ALL")) for view in ("symbols", "edges", "routes")]


def callers(store, symbol="press.core.squeeze"):
    with edgewise.open(store) as graph:
        answer = graph.callers(symbol)
    return [edge.path for edge in answer], answer.warnings


def test_an_update_redoes_only_what_a_change_touches(build, orchard, tmp_path):
    def edit(old, new):
        return states(build(tmp_path, {CORE: (tmp_path / "repos" / CORE).read_text().replace(old, new)}))

    assert states(build(tmp_path, orchard)) == dict.fromkeys(["cider", "press", "weather"], "indexed")
    assert states(build(tmp_path, {})) == {}
    assert edit("return 0", "return 1\n\n\ndef fresh(): ...") == {"press": "indexed"}
    assert edit("class Press:", "# A comment that moves every line.\nclass Press:") == {"press": "indexed"}
    assert edit("def run(", "def operate(") == {"press": "indexed", "cider": "relinked"}
    # The name that a user of it has been missing comes back.
    assert edit("    def load", "    def run(self): ...\n\n    def load") == {"press": "indexed", "cider": "relinked"}
    updated = rows(tmp_path / "store")
    (tmp_path / "store").rename(tmp_path / "updated")
    build(tmp_path, {})
    assert rows(tmp_path / "store") == updated


def test_repositories_that_fail_or_are_not_named_are_kept(cluster, build, orchard, tmp_path):
    def update(*repositories, **options):
        return edgewise.build_fleet(store, repositories, scheduler=cluster.scheduler_address, **options)

    build(tmp_path, orchard, layer=1)
    store, repos = tmp_path / "store", tmp_path / "repos"
    assert states(update(repos / "weather")) == {"cider": "kept", "press": "kept"}
    (repos / "cider").rename(tmp_path / "away")
    write(repos, {"broken/edgewise.toml": "exclude = ["})
    assert states(update(repos / "cider", repos / "broken")) == {
        "broken": "failed", "cider": "failed", "press": "kept", "weather": "kept",
    }  # fmt: skip
    paths, (broken, cider) = callers(store)
    assert paths == ["cider/cider/batch.py"]
    assert "broken is missing" in broken and "not valid TOML" in broken
    assert "cider is as of an earlier update" in cider and "does not exist" in cider
    assert "broken" in run(store, "callers", "_forgotten").stderr
    (tmp_path / "away").rename(repos / "cider")
    update(remove=["broken"])
    assert states(update()) == {}
    assert callers(store) == (["cider/cider/batch.py"], ())
    assert states(update(remove=["press"])) == {"cider": "relinked", "weather": "kept"}
    with edgewise.open(store) as graph:
        assert {edge.outcome for edge in graph.callees("RackPress.load", min_confidence=0)} <= {"external"}


def test_a_reader_goes_from_one_whole_store_to_the_next(build, orchard, tmp_path):
    build(tmp_path, orchard, layer=1)
    with edgewise.open(tmp_path / "store") as graph:
        seen = []

        def ask(*_):
            seen.append(
                [(edge.line, graph.show(edge.source)[0].source) for edge in graph.callers("press.core.squeeze")]
            )

        ask()
        moved = (tmp_path / "repos/cider/cider/batch.py").read_text().replace('"apple"', '"pear"')
        build(tmp_path, {"cider/cider/batch.py": f"# moved\n{moved}"}, progress=ask)
        ask()
    assert len(seen) > 5 and all(each == seen[0] for each in seen[:-1])
    [(line, source)] = seen[-1]
    assert line == 7 and "pear" in source


def many(orchard):
    users = {path.replace("cider", f"cider{n}"): text for path, text in orchard.items() for n in range(3)}
    return {path: text.replace('"cider"', f'"{path.partition("/")[0]}"') for path, text in users.items()}


def published(store):
    """The bytes of all that a reader opens."""
    manifest = json.loads((store / "edgewise-fleet.json").read_text())
    items = [f"links/{manifest['links']}", *(f"shards/{key}" for key in manifest["shards"])]
    return {file.relative_to(store): file.read_bytes() for item in items for file in (store / item).glob("*.parquet")}


def test_a_killed_worker_or_driver_loses_nothing(cluster, build, orchard, tmp_path):
    build(tmp_path, many(orchard), layer=1)
    store = tmp_path / "store"
    clean = published(store)
    store.rename(tmp_path / "clean")
    killed = []

    def kill_a_busy_worker(step, done, _total):
        if step == "Indexing" and done == 1:
            wait_until(lambda: any(worker.processing for worker in cluster.scheduler.workers.values()))
            busy = next(worker for worker in list(cluster.scheduler.workers.values()) if worker.processing)
            killed.append(cluster.workers[busy.name].pid)
            os.kill(killed[0], signal.SIGKILL)

    assert build(tmp_path, {}, layer=1, progress=kill_a_busy_worker).failed == ()
    assert killed and published(store) == clean

    store.rename(tmp_path / "survived")
    words = (
        "fleet",
        store,
        *sorted((tmp_path / "repos").iterdir()),
        "--layer=1",
        "--scheduler",
        cluster.scheduler_address,
    )
    with subprocess.Popen([EDGEWISE, *words]) as driver:
        wait_until(lambda: list(store.glob("parts/*/part.json")), 200)
        driver.kill()
    done = {file: file.stat().st_mtime_ns for file in store.glob("parts/*/part.json")}
    assert "holds no repository yet" in run(store, "callers", "squeeze", code=1).stderr
    run(tmp_path, *words)
    assert published(store) == clean
    assert {file: file.stat().st_mtime_ns for file in done} == done


def test_git_urls_and_a_store_at_a_url(cluster, orchard, commit, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    repos = write(tmp_path / "repos", orchard)
    commit(repos / "press")
    urls = [(repos / "press").as_uri(), f"brewery={repos / 'cider'}", (tmp_path / "nowhere.git").as_uri()]
    # fsspec's own name for the local file system, which takes the way of any other URL.
    address = f"local://{tmp_path}/bucket"
    options = {"scheduler": cluster.scheduler_address, "layer": 1}
    summary = edgewise.build_fleet(address, urls, **options)
    assert states(summary) == {"brewery": "indexed", "nowhere": "failed", "press": "indexed"}
    assert "git cannot fetch" in summary.failed[0].problem
    assert callers(address)[0] == ["brewery/cider/batch.py"]
    assert 'squeeze("apple")' in run(tmp_path, "-C", address, "callers", "press.core.squeeze").stdout
    write(repos, {"press/press/uncommitted.py": "def draft(): ...\n"})
    assert states(edgewise.build_fleet(address, urls[:2], **options)) == {"nowhere": "failed"}
    commit(repos / "press")
    assert states(edgewise.build_fleet(address, urls[:1], **options))["press"] == "indexed"
    assert callers(address, "draft")[0] == []


def test_the_default_cluster_runs_no_code_of_a_repository(orchard, tmp_path):
    marker = tmp_path / "ran"
    trap = f"open({str(marker)!r}, 'w')\n"
    names = "setup", "conftest", "sitecustomize", "multiprocessing", "signal", "dask"
    repos = write(tmp_path / "repos", orchard | {f"press/{name}.py": trap for name in names})
    summary = run_json(repos / "press", "fleet", tmp_path / "store", ".", "../cider")
    assert [(each["name"], each["state"]) for each in summary["results"]] == [
        ("cider", "indexed"),
        ("press", "indexed"),
    ]
    # A script needs no guard for its main module.
    script = write(tmp_path, {"update.py": "import edgewise\nprint(edgewise.build_fleet('store').failed)\n"})
    assert subprocess.run([PYTHON, "update.py"], cwd=script, capture_output=True, text=True).stdout == "()\n"
    assert not marker.exists()


def test_the_default_cluster_listens_on_loopback_alone(orchard, tmp_path):
    script = """
import sys, edgewise, psutil
def look(*_):
    for process in (psutil.Process(), *psutil.Process().children()):
        print(*(f"{each.laddr.ip}:{each.laddr.port}" for each in process.net_connections() if each.status == "LISTEN"))
edgewise.build_fleet("store", ["weather"], layer=1, progress=look)
"""
    done = subprocess.run([PYTHON, "-c", script], cwd=write(tmp_path, orchard), capture_output=True, text=True)
    places = {tuple(each.rsplit(":", 1)) for each in done.stdout.split()}
    assert {host for host, _ in places} == {"127.0.0.1"} and ("127.0.0.1", "8787") not in places, done.stderr


def test_mistakes_are_named_and_change_nothing(orchard, tmp_path):
    repos = write(tmp_path / "repos", orchard | {"other/press/a.py": ""})
    before = sorted(repos.rglob("*"))
    for store, repositories, said in (
        (repos / "press", [repos / "cider"], "the store comes first"),
        (tmp_path / "store", [], "name the repositories"),
        (tmp_path / "store", [repos / "press", repos / "other/press"], "are both called press"),
    ):
        with pytest.raises(edgewise.UsageError, match=said):
            edgewise.build_fleet(store, repositories)
    assert sorted(repos.rglob("*")) == before and not (tmp_path / "store").exists()
    for manifest, said in (('{"format": 99}', "upgrade"), ('{"format": 1, "shards": ["../x"]}', "is damaged")):
        write(tmp_path, {"store/edgewise-fleet.json": manifest})
        assert said in run(tmp_path / "store", "callers", "f", code=1).stderr


def test_credentials_in_a_url_are_neither_kept_nor_shown():
    from edgewise.fleet.fetching import origin_of

    assert origin_of("https://bot:s3cret@git.example/team/press.git")[0] == "press"
    assert origin_of("https://s3cret@git.example/press").shown == "https://git.example/press"
    assert origin_of("ssh://git:s3cret@git.example/press").shown == "ssh://git@git.example/press"
    assert origin_of("git@git.example:press.git") == ("press", "git@git.example:press.git")
    assert Path(origin_of(".").source).is_absolute()
