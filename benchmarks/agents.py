"""Measures the tools that an agent has, not an agent: scripts ask, and what comes back is scored and counted.

    python benchmarks/agents.py [--seed 1] [--verbose]   correctness, calls and tokens, beside grep and codegraph
    python benchmarks/agents.py --latency                warm tool calls and hooks on Django; needs a quiet machine

Tokens are those of o200k_base, in the arguments and the answers.
"""

import argparse
import contextlib
import json
import random
import re
import shlex
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

import codegraph
from agent_questions import COUNTS, HUBS, Project, Question
from corpora import CACHE, command, corpora
from timing import EDGEWISE, print_table, working_copy

import edgewise

CORPORA = ("rich", "rxjs")
_TOKENIZER = "gpt-tokenizer@4.0.0"
_COUNTING = """const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => countTokens(text))));"""

Transcript = list[str]
"""The arguments and the answer of each call."""


class Server:
    """An MCP server, with no client library between it and the clock."""

    def __init__(self, words: list[object], root: Path, environment: dict[str, str] | None = None) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(list(map(str, words)), cwd=root, env=environment, **pipes)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def call(self, transcript: Transcript, tool: str, **arguments: object) -> str:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        if result.get("isError"):
            raise SystemExit(f"{tool} {arguments} failed: {text}")
        transcript.append(f"{tool} {json.dumps(arguments)}\n{text}")
        return text

    def close(self) -> None:
        self._process.communicate()

    def _send(self, **message: object) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method: str, **params: object) -> dict:
        self._send(id=1, method=method, params=params)
        return next(reply for reply in map(json.loads, self._process.stdout) if "method" not in reply)["result"]


@contextlib.contextmanager
def serving(root: Path) -> Iterator[Server]:
    with contextlib.closing(Server([EDGEWISE, "mcp"], root)) as server:
        while "still indexing" in server.call([], "overview"):
            time.sleep(1)
        yield server


def ask_edgewise(server: Server, question: Question, transcript: Transcript) -> set[str]:
    if question.kind == "hubs":
        text = server.call(transcript, "overview", path=question.subject, limit=HUBS)
        return set(re.findall(r"(?m)^(\S+::\S+) \d+$", text.partition("\nHubs")[2]))
    tool, arguments = (
        ("impact", {"depth": 2}) if question.kind == "impact" else ("relationships", {"relation": question.kind})
    )
    found = set()
    while True:
        text = server.call(transcript, tool, symbol=question.subject, **arguments)
        for path, entries in re.findall(r"(?m)^(\S+\.\w+): (.*)", text):
            names = (entry.split()[0] for entry in entries.split("; "))
            found |= {path if name == "(module)" else f"{path}::{name}" for name in names}
        if not (cut := re.search(r"go on with offset=(\d+)", text)):
            return found
        arguments["offset"] = int(cut[1])


def ask_codegraph(server: Server, project: Project, question: Question, transcript: Transcript) -> set[str] | None:
    """It has no tool for hubs. Subtypes are picked from its `impact`, asked at the depth that they need."""
    if question.kind == "hubs":
        return None
    symbol = project.symbols[question.subject]
    parent = project.symbols[symbol.parent]
    subject = {
        "symbol": f"{parent.name}.{symbol.name}" if symbol.kind == "method" else symbol.name,
        "file": symbol.path,
    }
    if question.kind == "callers":
        text = server.call(transcript, "codegraph_callers", **subject, limit=100)
        places = re.findall(r"(?m)^- (\S+) \(\w+\) - (\S+):(\d+)", text)
    else:
        depth = 2 if question.kind == "impact" else project.generations(question.subject)
        text = server.call(transcript, "codegraph_impact", **subject, depth=depth)
        files = re.findall(r"(?m)^\*\*(\S+):\*\*\n(.*)", text)
        places = [(name, path, line) for path, own in files for name, line in re.findall(r"([^\s,]+):(\d+)", own)]
    named = [(_named(project, name, path, int(line)), path, int(line)) for name, path, line in places]
    if question.kind == "implementations":
        return _types(project, {each.id for each, _, _ in named if each})
    values = ("variable", "constant", "field")
    found = {each.id if each and each.kind not in values else project.owner(*at) for each, *at in named}
    # The files that it lists for their imports are not held against it.
    return {id for id in found if "::" in id or id in question.wanted}


def _named(project: Project, name: str, path: str, line: int) -> edgewise.Symbol | None:
    """Its lines may be those of a decorator or an overload, above the name."""
    own = (each for each in project.symbols.values() if (each.path, each.name) == (path, name) and each.parent)
    return next((each for each in own if each.end_line >= line), None)


def _types(project: Project, ids: set[str]) -> set[str]:
    return {id for id in ids if id in project.symbols and project.symbols[id].kind in ("class", "interface")}


class Grep:
    """The script is told for nothing which function a line is in, and drops the lines that define the name."""

    def __init__(self, project: Project, *, reads: bool) -> None:
        self._project, self._reads = project, reads
        self._only = " ".join(sorted({f"--include='*{Path(path).suffix}'" for path in project.paths}))

    def ask(self, question: Question, transcript: Transcript) -> set[str]:
        if question.kind == "hubs":
            return self._hubs(question.subject, transcript)
        found, frontier, read = set(), {question.subject}, set()
        for _ in range({"callers": 1, "impact": 2, "implementations": 99}[question.kind]):
            names = "|".join(sorted({re.escape(self._project.symbols[id].name) for id in frontier if "::" in id}))
            if not names:
                break
            subtypes = question.kind == "implementations"
            pattern = rf"\b(class|interface) .*\b({names})\b" if subtypes else rf"\b({names})(<.*>)?\("
            text = self._shell(transcript, f"grep -rnE {self._only} {shlex.quote(pattern)} *")
            hits = [(path, int(line)) for path, line in re.findall(r"(?m)^([^:\n]+):(\d+):", text)]
            defining = {(s.path, s.line) for s in self._project.symbols.values() if re.fullmatch(names, s.name)}
            owners = {self._project.owner(*hit) for hit in hits if hit not in defining}
            owners = _types(self._project, owners) if subtypes else owners
            if self._reads:
                for path in sorted({path for path, _ in hits} - read):
                    read.add(path)
                    self._shell(transcript, f"cat {shlex.quote(path)}")
                # Reading is taken to settle every hit rightly, which no reader can better.
                owners &= question.wanted
            frontier = owners - found - {question.subject}
            found |= owners
        return found

    def _hubs(self, scope: str, transcript: Transcript) -> set[str]:
        """Ranks the names defined there by the files that hold them. A name stands for its best definition."""
        definition = r"^\s*(export )?(def|class|function|interface|type) \K(?!__)\w+"
        names = f"grep -rhoP {self._only} '{definition}' {scope} | sort -u"
        count = f"echo $(grep -rlw {self._only} $name * | wc -l) $name"
        text = self._shell(transcript, f"for name in $({names}); do {count}; done | sort -rn | head -{HUBS}")
        return {line.split()[1] for line in text.splitlines()}

    def _shell(self, transcript: Transcript, line: str) -> str:
        text = subprocess.run(line, shell=True, cwd=self._project.root, capture_output=True, text=True).stdout
        transcript.append(f"{line}\n{text}")
        return text


def count_tokens(texts: list[str]) -> list[int]:
    folder = CACHE / "tools" / _TOKENIZER.replace("@", "-")
    if not (folder / "node_modules").exists():
        command("npm", "install", "--ignore-scripts", "--prefix", folder, _TOKENIZER)
    return json.loads(
        subprocess.check_output(["node", "-e", _COUNTING], cwd=folder, input=json.dumps(texts), text=True)
    )


def answers(name: str, seed: int, scratch: Path) -> Iterator[tuple[str, Question, set[str], Transcript]]:
    [corpus] = [each for each in corpora(name) if each.name == name]
    ours, theirs = (working_copy(corpus.root(), scratch / name / side) for side in ("ours", "theirs"))
    with edgewise.open(ours) as graph:
        if not (summary := graph.resolve()).complete:
            raise SystemExit("\n".join((f"{name}: layer 2 is incomplete", *summary.warnings)))
        project = Project(graph, corpus.truth().sites)
    environment = codegraph.environment(scratch) | {"CODEGRAPH_MCP_TOOLS": "callers,impact"}
    command(codegraph.program(), "init", theirs, environment=environment)
    peer = Server([codegraph.program(), "serve", "--mcp"], theirs, environment)
    with contextlib.closing(peer), serving(ours) as server:
        tools = {
            "edgewise": lambda *asked: ask_edgewise(server, *asked),
            "codegraph": lambda *asked: ask_codegraph(peer, project, *asked),
            "grep": Grep(project, reads=False).ask,
            "grep and read": Grep(project, reads=True).ask,
        }
        for question in project.questions(seed):
            for tool, ask in tools.items():
                if (answer := ask(question, transcript := [])) is None:
                    continue
                if question.kind == "hubs" and tool.startswith("grep"):
                    right = {project.symbols[id].name: id for id in question.allowed}
                    answer = {right.get(each, each) for each in answer}
                yield tool, question, answer, transcript


def compare(seed: int, verbose: bool, scratch: Path) -> None:
    results = [each for name in CORPORA for each in answers(name, seed, scratch)]
    tokens = count_tokens(["\n".join(transcript) for *_, transcript in results])
    groups = defaultdict(list)
    for (tool, question, answer, transcript), size in zip(results, tokens, strict=True):
        right, wrong, missed = question.score(answer)
        for group in (question.kind, "all", *["all but hubs"] * (question.kind != "hubs")):
            groups[group, tool].append((right, wrong, missed, not wrong + missed, len(transcript), size))
        if verbose and (wrong or missed):
            extra, lacking = answer - question.wanted - question.allowed, (question.wanted or question.allowed) - answer
            print(tool, question.kind, question.subject, "wrong:", sorted(extra)[:6], "missed:", sorted(lacking)[:6])
    rows = []
    for group in (*COUNTS, "all but hubs", "all"):
        for tool in ("edgewise", "codegraph", "grep", "grep and read"):
            if len(own := groups[group, tool]) == len(groups[group, "edgewise"]):
                right, wrong, missed, exact, calls, size = map(sum, zip(*own, strict=True))
                shares = (
                    right / max(1, right + wrong),
                    right / (right + missed),
                    2 * right / (2 * right + wrong + missed),
                )
                rows.append((group, tool, *(f"{s:.3f}" for s in shares), f"{exact} of {len(own)}", calls, f"{size:,}"))
    print_table(("Questions", "Tool", "Precision", "Recall", "F1", "Wholly right", "Calls", "Tokens"), rows)


def latency(seed: int, scratch: Path) -> None:
    [corpus] = corpora("django")
    root = working_copy(corpus.root(), scratch / "django")
    with edgewise.open(root) as graph:
        graph.resolve()
        query = "SELECT id, name FROM symbols WHERE kind = 'method' AND id IN (SELECT target FROM edges) ORDER BY id"
        methods = random.Random(seed).sample(list(graph.sql(query)), 80)
    calls = {
        "search": lambda id, name: ("search", {"query": name}),
        "read": lambda id, name: ("read", {"symbols": [id]}),
        "relationships, callers": lambda id, name: ("relationships", {"symbol": id, "relation": "callers"}),
        "relationships, callees": lambda id, name: ("relationships", {"symbol": id, "relation": "callees"}),
        "impact, depth 2": lambda id, name: ("impact", {"symbol": id, "depth": 2}),
        "overview": lambda id, name: ("overview", {}),
    }
    seconds = defaultdict(list)
    with serving(root) as server:
        for number, method in enumerate(methods):
            for title, make in calls.items():
                tool, arguments = make(*method)
                started = time.perf_counter()
                server.call([], tool, **arguments)
                seconds[title] += [time.perf_counter() - started] * (number >= 20)
    for title, name, old, new in (
        ("hook, read of text.py", "django/utils/text.py", "", ""),
        ("hook, read of query.py", "django/db/models/query.py", "", ""),
        ("hook, edit of a body", "django/utils/text.py", "value = str(value)", "value = repr(value)"),
        ("hook, edit of a signature", "django/utils/text.py", "def capfirst(x)", "def capfirst(x, y)"),
        ("hook, rename", "django/utils/text.py", "def capfirst(x)", "def capitalised(x)"),
    ):
        seconds[title] = [_time_hook(root / name, old, new, speaks="body" not in title) for _ in range(10)]
    rows = [
        (title, f"{median(own) * 1000:.1f}", f"{quantiles(own, n=10)[-1] * 1000:.1f}") for title, own in seconds.items()
    ]
    print_table(("On Django", "Median, ms", "90th percentile, ms"), rows)


def _time_hook(file: Path, old: str, new: str, *, speaks: bool) -> float:
    text = file.read_text()
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Edit" if old else "Read",
        "tool_input": {"file_path": str(file), "old_string": old, "new_string": new},
        "tool_response": {"originalFile": text},
    }
    file.write_text(text.replace(old, new, 1))
    started = time.perf_counter()
    output = subprocess.check_output([EDGEWISE, "hook"], input=json.dumps(event).encode())
    seconds = time.perf_counter() - started
    file.write_text(text)
    if bool(output) != speaks:
        raise SystemExit(f"the hook said {output!r} of {file.name}")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    parser.add_argument("--latency", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.latency:
            latency(options.seed, Path(folder).resolve())
        else:
            compare(options.seed, options.verbose, Path(folder).resolve())
