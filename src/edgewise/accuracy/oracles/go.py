"""go/types as the oracle for Go. go_driver.go needs the standard library alone, and is built on first use."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from edgewise.accuracy.oracles.base import Truth
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers, search_path

_OFFLINE = {"GOPROXY": "off", "GOSUMDB": "off", "GONOPROXY": "none", "GOVCS": "*:off", "GOFLAGS": "-buildvcs=false"}


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    search = os.pathsep.join([str(known_servers()["gopls"].home / "bin"), *search_path(root)])
    go = shutil.which("go", path=search)
    if go is None:
        raise EdgewiseError("the Go oracle needs the go command; `edgewise servers install go` brings one")
    fixed = {"PATH": search, "GOROOT": "", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    environment = {**os.environ, **fixed, **({} if trust else _OFFLINE)}
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        driver = shutil.copy(Path(__file__).with_name("go_driver.go"), scratch)
        done = subprocess.run(
            # The slash keeps `go run` from taking a root that is named like `nats.go` for a source file.
            [go, "run", driver, f"{root.resolve()}/"],
            input=json.dumps(list(paths)),
            cwd=scratch,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        raise EdgewiseError(f"the Go oracle failed: {' '.join(done.stderr.splitlines()[:3])}")
    truth = msgspec.json.decode(done.stdout, type=Truth)
    return replace(truth, sites=sorted(truth.sites, key=lambda site: (site.path, site.line, site.column, repr(site))))
