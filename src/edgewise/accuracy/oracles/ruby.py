"""A run of the project's Minitest, test-unit or RSpec tests as the oracle, recorded with `TracePoint`."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthTarget
from edgewise.accuracy.oracles.recorded import SECONDS, Recording, copy_to_run, last_words
from edgewise.errors import EdgewiseError
from edgewise.workspace.source import UnreadableError, read_source

_TEST = re.compile(r"test/(?:.*/)?(?:test_[^/]*|[^/]*_test)\.rb")
_SPEC = re.compile(r"spec/.*_spec\.rb")
_WORD = re.compile(r"(?:\bdef (?:\w+\.)?|\balias |:)([a-zA-Z_]\w*[?!]?)")
_CLASS = re.compile(r"\s*(?:class\s+(?:\w*::)*(\w+)|(\w+)\s*=\s*(?:Struct|Class|Data)\.)")
_OWN_CLASS = re.compile(r"(?:self\.|self\.class\.|(?<![\w.]))new\b")
_BUILT_IN = ("String", "Array", "Hash", "Object", "Module", "Class", "Time", "Regexp")
_ALIAS = re.compile(r"\s*alias(?:_method)?[ (]+:?(\w+[?!=]?)")

Place = tuple[str, int]


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    with copy_to_run(root, trust, "Ruby") as copy:
        if (ruby := shutil.which("ruby")) is None:
            raise EdgewiseError("the oracle for Ruby needs `ruby` on the PATH")
        tests = list(filter(_TEST.fullmatch, paths)) or list(filter(_SPEC.fullmatch, paths))
        if not tests:
            raise EdgewiseError("the oracle for Ruby runs the tests below test/ or spec/, and found none")
        names, declared = _declared(root, paths)
        wanted, output = copy.with_name("names.json"), copy.with_name("calls.jsonl")
        wanted.write_text(json.dumps(sorted({"new", *names, *(f"{name}=" for name in names)})))
        driver = Path(__file__).with_name("ruby_driver.rb")
        folders = [f"-I{copy / name}" for name in ("lib", "test", "spec")]
        command = [ruby, "-W0", *folders, str(driver), str(wanted), str(output), *tests]
        try:
            done = subprocess.run(command, cwd=copy, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS)
        except subprocess.TimeoutExpired as error:
            raise EdgewiseError(f"the tests did not finish within {SECONDS} s") from error
        recording = Recording(root, copy, paths)
        for row in output.read_bytes().splitlines() if output.exists() else ():
            file, lines, *method = json.loads(row)
            for line in lines:
                _add(recording, declared, file, line, *method)
    version = subprocess.run([ruby, "-e", "print RUBY_VERSION"], capture_output=True).stdout
    return recording.truth(f"a run of the tests with Ruby {os.fsdecode(version)}", last_words(done))


def _declared(root: Path, paths: Sequence[str]) -> tuple[set[str], dict[str, list[TruthTarget]]]:
    """The words that may name the project's methods; and by name, its classes and aliases, which a run cannot place."""
    names: set[str] = set()
    declared = defaultdict(list)
    for path in paths:
        try:
            source = read_source(root, path)
        except UnreadableError:
            continue
        names.update(_WORD.findall(source.text))
        for number, line in enumerate(source.lines, 1):
            if match := _CLASS.match(line) or _ALIAS.match(line):
                name = match[match.lastindex or 1]
                declared[name].append(TruthTarget(path, number, number, name))
    return names, declared


def _add(
    recording: Recording,
    declared: dict[str, list[TruthTarget]],
    file: str,
    line: int,
    name: str,
    is_native: bool,
    made: list[str] | None,
    places: list[Place | None],
) -> None:
    word = name.removesuffix("=")
    own = recording.target(*places[0], word) if places and places[0] else []
    above = [target for place in places[1:] if place for target in recording.target(*place, word)]
    if made is not None:
        # A class of Ruby's own that the project opens again is not the project's.
        classes = [declared.get(each.rpartition(":")[2], []) if each not in _BUILT_IN else [] for each in made]
        # The graph points `self.new` at the class that it stands in, and leads to the subclasses by dispatch.
        is_own_class = _OWN_CLASS.search(recording.line(file, line))
        targets = [target for each in (classes if is_own_class or not made[0] else classes[:1]) for target in each]
    else:
        aliases = [alias for alias in declared.get(name, ()) if any(alias.path == each.path for each in own)]
        targets = own + above + aliases if own else []
    is_attribute = is_native and bool(own) and made is None
    kind = "call" if not is_attribute else "read" if word == name else "write"
    before = r"(?<![\w@$])(?<![^:]:)(?<!^:)(?<!def )"
    after = r"(?![\w?!]|:(?!:)|\s*=(?![=~>]))" if word == name else r"\s*(?:[-+*|]|\|\|)?=(?![=~>])"
    is_named = recording.add(kind, file, line, rf"{before}({re.escape(word)}){after}", targets)
    if not is_named and not is_native and _is_inside(recording, file, line, name):
        recording.add(kind, file, line, r"\b(super)\b", targets)


def _is_inside(recording: Recording, file: str, line: int, method: str) -> bool:
    """Whether the nearest `def` above a line has this name, so that a `super` there calls it."""
    heads = (re.match(r"\s*def (?:\w+\.)?(\w+[?!=]?)", recording.line(file, row)) for row in range(line, 0, -1))
    return "super" in recording.line(file, line) and next((head[1] for head in heads if head), "") == method
