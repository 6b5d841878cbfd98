"""Readers, a writer, continuous edits and kills at random moments, all on one index.

    python benchmarks/stress.py [--readers 8] [--kills 100] [--seed 1]

Every version of each file calls `target` twice, so an answer is torn unless it has exactly two calls from each file,
both from the same version. Exits 1 on any failed or torn answer, or on a process that is left behind.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

FILES = 12
MARK = "EDGEWISE_STRESS"


def write_user(root: Path, number: int, version: int) -> None:
    draft = root / f"user{number}.new"
    body = f"def version{version}(thing):\n    target()\n    thing.run()\n    target()\n"
    draft.write_text("from library import target\n" + "\n" * (version % 5) + body)
    draft.replace(draft.with_suffix(".py"))


class Stress:
    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.seed = seed
        self.environment = {**os.environ, MARK: str(root)}
        self.done = threading.Event()
        self.faults: list[str] = []
        self.answers = 0

    def start(self, *words: str) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", "-m", "edgewise", *words]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.root, env=self.environment, stdout=pipe, stderr=pipe, text=True)

    def check(self, *flags: str) -> dict:
        process = self.start("callers", "target", "--json", "--limit", "0", *flags)
        output, errors = process.communicate()
        self.answers += 1
        if process.returncode:
            self.faults.append(f"failed: {errors}")
            return {}
        answer = json.loads(output)
        calls = Counter(edge["source"] for edge in answer["results"])
        if len(calls) != FILES or set(calls.values()) != {2}:
            self.faults.append(f"torn: {calls}")
        self.faults += [f"damaged: {warning}" for warning in answer["warnings"] if "built again" in warning]
        return answer

    def read(self, number: int) -> None:
        while not self.done.is_set():
            # Most readers leave the updating to the writer, or it would seldom hold the lock when it is killed.
            self.check(*(["--no-refresh"] if number % 4 != 3 else []))

    def edit(self) -> None:
        chance, version = random.Random(self.seed), 0
        while not self.done.wait(0.05):
            write_user(self.root, chance.randrange(FILES), version := version + 1)

    def kill_writers(self, kills: int) -> None:
        """Kill each writer at a random moment within the time that the last whole run took."""
        chance, longest = random.Random(self.seed), 0.0
        while kills:
            started, writer = time.monotonic(), self.start("resolve")
            # Now and then one may finish, which shows that it can, and how long that takes.
            patience = chance.uniform(0, longest) if longest and chance.random() > 0.1 else None
            try:
                _, errors = writer.communicate(timeout=patience)
                self.faults += [f"the writer failed: {errors}"] if writer.returncode else []
                longest = time.monotonic() - started
            except subprocess.TimeoutExpired:
                writer.kill()
                writer.communicate()
                kills -= 1

    def strays(self) -> list[list[str]]:
        processes = (process.info for process in psutil.process_iter(["environ", "cmdline"]))
        return [info["cmdline"] for info in processes if (info["environ"] or {}).get(MARK) == str(self.root)]

    def run(self, readers: int, kills: int) -> None:
        (self.root / "library.py").write_text("def target(): ...\nclass Runner:\n    def run(self): ...\n")
        for number in range(FILES):
            write_user(self.root, number, 0)
        self.start("resolve", ".").communicate()
        threads = [threading.Thread(target=self.read, args=(number,)) for number in range(readers)]
        threads.append(threading.Thread(target=self.edit))
        for thread in threads:
            thread.start()
        try:
            self.kill_writers(kills)
        finally:
            self.done.set()
            for thread in threads:
                thread.join()
        self.start("resolve").communicate()
        last = self.check()
        self.start("resolve", "--rebuild").communicate()
        if last != self.check():
            self.faults.append("the last answer differs from a clean build's")
        self.faults += [f"stray process: {command}" for command in self.strays()]
        if len(databases := list(self.root.glob(".edgewise/index-*"))) != 1:
            self.faults.append(f"old files are left: {databases}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=8)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stress = Stress(Path(scratch), options.seed)
        stress.run(options.readers, options.kills)
    print(*stress.faults, f"{stress.answers} answers, {options.kills} kills, {len(stress.faults)} faults", sep="\n")
    return int(bool(stress.faults))


if __name__ == "__main__":
    sys.exit(main())
