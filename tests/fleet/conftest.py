"""A real scheduler with two worker processes on loopback, which the tests of one file share."""

import logging
import subprocess

import pytest
from distributed import LocalCluster

import edgewise
from support import write


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL, "memory_limit": 0}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    folder = str(tmp_path_factory.mktemp("dask"))
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as running:
        yield running


@pytest.fixture(scope="module")
def build(cluster):
    """Write files below `folder/repos`, and update `folder/store` from all the repositories there."""

    def run(folder, files, **options):
        repositories = sorted(write(folder / "repos", files).iterdir())
        return edgewise.build_fleet(folder / "store", repositories, scheduler=cluster.scheduler_address, **options)

    return run


@pytest.fixture(scope="module")
def commit():
    def run(root, tag=None):
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "change"], *([["tag", tag]] if tag else [])):
            subprocess.run(["git", *author, *words], cwd=root, check=True)

    return run


@pytest.fixture(scope="session")
def orchard():
    """A library, a user of it, and a repository that has nothing to do with either."""
    return {
        "press/pyproject.toml": '[project]\nname = "press"\nversion = "2.0"\n',
        "press/press/__init__.py": "from press.core import Press, squeeze\n",
        "press/press/core.py": """
            class Press:
                def run(self):
                    return self.load()

                def load(self):
                    return 1


            def squeeze(fruit):
                return fruit


            def _forgotten():
                return 0
            """,
        "cider/pyproject.toml": '[project]\nname = "cider"\nversion = "1.0"\ndependencies = ["press>=2"]\n',
        "cider/cider/__init__.py": "",
        "cider/cider/batch.py": """
            from press import Press, squeeze


            class RackPress(Press):
                def load(self):
                    return squeeze("apple")


            def start():
                return RackPress().run()
            """,
        "weather/forecast.py": "def squeeze(): ...\n\nsqueeze()\n",
    }
