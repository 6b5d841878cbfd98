"""Pinned projects from the package registries, and their truth. Both are cached outside the repository.

    python benchmarks/corpora.py [NAME | LANGUAGE ...]   fetch, ask the oracle, and print each folder and truth file

The cache is $EDGEWISE_BENCHMARKS, or else edgewise-benchmarks in the user's cache folder. To study one corpus:

    edgewise accuracy FOLDER --truth FILE --mistakes 30

A corpus is a table in corpora/LANGUAGE.toml:

    [rxjs]
    language = "typescript"
    role = "report"       # or "fit": calibration is fitted on one set, and reported on the other
    source = "npm"        # see below
    package = "rxjs"
    version = "7.8.2"
    folder = ""           # optional: the subfolder that becomes the root
    keep = []             # optional: glob patterns from that root; if given, nothing else is kept
    drop = ["dist"]       # optional: glob patterns from that root, such as "**/*_test.go"
    under = ""            # optional: a folder to move it all into, such as "src/main/java"
    files = {}            # optional: files to add, by path, such as a go.mod or a compile_flags.txt
    prepare = []          # optional: commands to run in the root, each a list of words
    trust = false         # optional: let the server and the oracle run the project's code
    blank = false         # optional, Python: blank the annotations, and keep the truth of the typed code
    run = []              # optional, Python: the arguments of `python` that run its tests
    like = ""             # optional: another corpus, which gives the keys that this one lacks

| source        | package                             | fetched with                  |
| pypi          | name, as a wheel                    | pip download                  |
| pypi-source   | name, as a source archive           | pip download                  |
| npm           | name                                | npm pack                      |
| go            | module path                         | go mod download               |
| goroot        | a folder of GOROOT/src, or "."      | the installed Go              |
| maven         | group:artifact, as a sources jar    | mvn dependency:copy           |
| crates        | name                                | cargo metadata                |
| debian        | binary package                      | apt-get download              |
| debian-source | source package                      | apt-get source                |
"""

import contextlib
import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from blanking import blank_project

import edgewise
from edgewise import accuracy
from edgewise.accuracy.claims import Claims, read_claims
from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.sources import Sources
from edgewise.accuracy.tracing import trace_command
from edgewise.accuracy.truth import ask_oracle, parse_truth, read_file, stands_in, write_lines, write_truth
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.languages.catalog import family_of
from edgewise.store.directory import IndexDirectory

_HERE = Path(__file__).parent
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("EDGEWISE_BENCHMARKS") or _USER_CACHE / "edgewise-benchmarks")


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    role: str
    source: str
    package: str
    version: str
    folder: str = ""
    keep: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    under: str = ""
    files: dict[str, str] = field(default_factory=dict)
    prepare: list[list[str]] = field(default_factory=list)
    trust: bool = False
    blank: bool = False
    run: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Names the sources: it changes with all that shapes them."""
        shape = repr(replace(self, name="", role="", run=[], trust=False))
        name = self.package.replace(":", "/").rpartition("/")[2].strip(".") or self.source
        return f"{name}{'-blanked' if self.blank else ''}-{hashlib.sha256(shape.encode()).hexdigest()[:8]}"

    def root(self) -> Path:
        """The corpus's folder, fetched if need be."""
        root = CACHE / "corpora" / self.key
        if not root.exists():
            root.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
                made = Path(scratch, "made")
                if self.blank:
                    typed = replace(self, blank=False).root()
                    blank_project(shutil.copytree(typed, made, ignore=shutil.ignore_patterns(".edgewise")))
                else:
                    self._shape(_fetch(self, Path(scratch)) / self.folder, made)
                if not root.exists():
                    made.rename(root)
        return root

    def truth_file(self) -> Path:
        """The oracle's truth, made anew when the oracle's code changes."""
        family = family_of(self.language)
        version = _version(f"oracles/{family}[._]*", bytes([self.trust]))
        file = CACHE / "truth" / f"{self.key}-{version}.jsonl.gz"
        if not file.exists():
            truth = self._blanked_truth() if self.blank else ask_oracle(family, self.root(), self._paths(), self.trust)
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_name(f"{os.getpid()}-{file.name}")
            write_truth(draft, truth)
            draft.replace(file)
        return file

    def truth(self) -> Truth:
        file = self.truth_file()
        return parse_truth(file, read_file(file))

    def trace_file(self) -> Path:
        """What ran in the corpus's tests. Those that fail for want of an optional package still ran something."""
        file = CACHE / "truth" / f"{self.key}-{_version('trac*', repr(self.run).encode())}.trace.gz"
        if not file.exists():
            trace, _ = trace_command(self.root(), [sys.executable, *self.run], set(self._paths()))
            if not trace:
                raise SystemExit(f"the tests of {self.name} ran none of its files")
            file.parent.mkdir(parents=True, exist_ok=True)
            write_lines(file, trace)
        return file

    @contextlib.contextmanager
    def opened(self, index: Path) -> Iterator[edgewise.Graph]:
        """The corpus's graph, with its index in a folder of the caller's."""
        os.environ["EDGEWISE_INDEX_DIR"] = str(index)
        try:
            with edgewise.open(self.root(), trust=self.trust) as graph:
                yield graph
        finally:
            del os.environ["EDGEWISE_INDEX_DIR"]

    def claims(self, index: Path, layer: int, **manner: bool) -> Claims:
        """Build to a layer, passing `manner` to `resolve`. Stops if a server fails, which would bend the figures."""
        with self.opened(index) as graph:
            summary = graph.resolve(**manner) if layer == 2 else graph.index()
            claims = read_claims(IndexDirectory(graph.root))
        waiting = [path for path in claims.pending if family_of(claims.languages[path]) == family_of(self.language)]
        if waiting:
            raise SystemExit("\n".join((f"{self.name}: layer 2 is incomplete, as in {waiting[0]}", *summary.warnings)))
        return claims

    def _shape(self, fetched: Path, made: Path) -> None:
        inner = made / self.under
        for part in [found for pattern in self.keep for found in fetched.glob(pattern)] if self.keep else [fetched]:
            copy = inner / part.relative_to(fetched)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if part.is_dir():
                shutil.copytree(part, copy, dirs_exist_ok=True, ignore_dangling_symlinks=True)
            else:
                shutil.copy(part, copy)
        command("chmod", "-R", "u+w", made)  # Go's module cache is read-only.
        for part in [found for pattern in self.drop for found in inner.glob(pattern)]:
            shutil.rmtree(part) if part.is_dir() else part.unlink(missing_ok=True)
        for path, text in self.files.items():
            (made / path).parent.mkdir(parents=True, exist_ok=True)
            (made / path).write_text(text)
        for words in self.prepare:
            command(*words, folder=made)

    def _paths(self) -> list[str]:
        files = Snapshot(IndexDirectory(self.root()), Goal(1)).listing.files
        return sorted(path for path, found in files.items() if family_of(found.language) == family_of(self.language))

    def _blanked_truth(self) -> Truth:
        truth, sources = replace(self, blank=False).truth(), Sources(self.root())
        return replace(truth, sites=[site for site in truth.sites if stands_in(sources, site)])


def corpora(*wanted: str, role: str | None = None) -> list[Corpus]:
    """The corpora with one of these names or languages, or all."""
    files = sorted((_HERE / "corpora").glob("*.toml"))
    tables = {name: table for file in files for name, table in tomllib.loads(file.read_text()).items()}
    tables = {name: tables.get(table.pop("like", None), {}) | table for name, table in tables.items()}
    if unknown := set(wanted) - {word for name, table in tables.items() for word in (name, table["language"])}:
        raise SystemExit(f"no corpus has the name or language {', '.join(sorted(unknown))}")
    return [
        Corpus(name, **table)
        for name, table in tables.items()
        if (not wanted or {name, table["language"]} & set(wanted)) and role in (None, table["role"])
    ]


def command(*words: object, folder: Path | None = None, environment: dict[str, str] | None = None) -> str:
    """Run a program to its end, and return its output."""
    line = list(map(str, words))
    try:
        done = subprocess.run(
            line, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    except OSError as error:
        raise SystemExit(f"cannot run {line[0]}: {error.strerror}") from error
    if done.returncode:
        raise SystemExit(f"{' '.join(line)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def _version(pattern: str, manner: bytes) -> str:
    """A digest of the files of the accuracy package that make some truth, and of how they are used."""
    code = sorted(file for file in Path(accuracy.__file__).parent.glob(pattern) if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in code) + manner).hexdigest()[:8]


@functools.cache
def _source_lists() -> list[str]:
    """Options that give apt source lists of our own, from the machine's Debian mirrors. Its own are left alone."""
    folder = CACHE / "apt"
    (folder / "partial").mkdir(parents=True, exist_ok=True)
    line = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
    # The label leaves out the security archive, which drops a version once it is superseded.
    mirrors = set(command("apt-get", "indextargets", "--format", line, "Label: Debian").splitlines())
    (CACHE / "debian-sources.list").write_text("\n".join(sorted(mirrors)) + "\n")
    places = {"Etc::SourceList": CACHE / "debian-sources.list", "Etc::SourceParts": "-", "State::Lists": folder}
    options = [f"-oDir::{key}={value}" for key, value in (places | {"Cache": folder}).items()]
    command("apt-get", *options, "update")
    return options


def _fetch(corpus: Corpus, scratch: Path) -> Path:
    """The unpacked package."""
    package, version, download, unpacked = corpus.package, corpus.version, scratch / "download", scratch / "unpacked"
    download.mkdir()
    match corpus.source:
        case "pypi" | "pypi-source":
            form = "--only-binary" if corpus.source == "pypi" else "--no-binary"
            pip = sys.executable, "-m", "pip", "download", "--no-deps", "--ignore-requires-python"
            command(*pip, form, package, f"{package}=={version}", folder=download)
        case "npm":
            command("npm", "pack", "--ignore-scripts", f"{package}@{version}", folder=download)
        case "maven":
            artifact = f"-Dartifact={package}:{version}:jar:sources"
            command("mvn", "-B", "-q", "dependency:copy", artifact, f"-DoutputDirectory={download}", folder=scratch)
        case "go":
            answer = command("go", "mod", "download", "-json", f"{package}@{version}", folder=scratch)
            return Path(json.loads(answer)["Dir"])
        case "goroot":
            root, installed = command("go", "env", "GOROOT", "GOVERSION").splitlines()
            if not installed.removeprefix("go").startswith(version.removeprefix("go")):
                raise SystemExit(f"{corpus.name} is pinned to Go {version}, and {installed} is installed")
            return Path(root, "src", package)
        case "crates":
            manifest = '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n'
            (download / "Cargo.toml").write_text(f'{manifest}[dependencies]\n{package} = "={version}"\n')
            crates = json.loads(command("cargo", "metadata", "--format-version=1", folder=download))["packages"]
            return next(
                Path(c["manifest_path"]).parent for c in crates if (c["name"], c["version"]) == (package, version)
            )
        case "debian":
            command("apt-get", "download", f"{package}={version}", folder=download)
            command("dpkg-deb", "--extract", *download.iterdir(), unpacked)
            return unpacked
        case "debian-source":
            command("apt-get", *_source_lists(), "source", f"{package}={version}", folder=download)
            return next(entry for entry in download.iterdir() if entry.is_dir())
        case _:
            raise SystemExit(f"{corpus.name} has the unknown source {corpus.source}")
    [archive] = download.iterdir()
    if archive.suffix in (".whl", ".jar"):
        shutil.unpack_archive(archive, unpacked, "zip")
        return unpacked
    shutil.unpack_archive(archive, unpacked, filter="data")
    return next(entry for entry in unpacked.iterdir() if entry.is_dir())


if __name__ == "__main__":
    for each in corpora(*sys.argv[1:]):
        print(each.name, each.root(), end=" ", flush=True)
        print(each.truth_file())
