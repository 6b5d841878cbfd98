"""Under which test files something may happen, worked out from rules.

A *fact* is something that may happen under a test: a function runs, a class has an instance, a name is looked up. A
*rule* concludes a fact from one or two others. A set of test files is an integer, with a bit for each file.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

Fact = Hashable


class Reason(NamedTuple):
    """Why a rule holds although no edge says so: a sentence, with `{}` where its subject goes."""

    sentence: str
    subject: str = ""

    def __str__(self) -> str:
        return self.sentence.format(self.subject)


class Rule(NamedTuple):
    first: Fact
    second: Fact
    reason: Reason | None


class Rules:
    def __init__(self) -> None:
        self._concluding: dict[Fact, list[Rule]] = defaultdict(list)

    def add(self, premise: Fact, conclusion: Fact, reason: Reason | None = None) -> None:
        self._concluding[conclusion].append(Rule(premise, premise, reason))

    def add_both(self, first: Fact, second: Fact, conclusion: Fact, reason: Reason | None = None) -> None:
        self._concluding[conclusion].append(Rule(first, second, reason))

    def concluding(self, fact: Fact) -> list[Rule]:
        return self._concluding.get(fact, [])


class Solver:
    """Works out only what a question depends on, and keeps that for later questions."""

    def __init__(self, rules: Rules, given: Mapping[Fact, int]) -> None:
        self._rules = rules
        self._given = given
        self._tests: dict[Fact, int] = {}

    def tests(self, facts: Iterable[Fact]) -> int:
        wanted, found = list(facts), 0
        self._solve(self._unsolved(wanted))
        for fact in wanted:
            found |= self._tests[fact]
        return found

    def widenings(self, facts: Iterable[Fact]) -> list[tuple[int, Reason]]:
        """The tests that reach the facts only by a rule with a reason, and the reason nearest to the facts."""
        order = list(dict.fromkeys(facts))
        self.tests(order)
        seen, plain, border = set(order), 0, []
        for fact in order:
            plain |= self._given.get(fact, 0)
            for first, second, reason in self._rules.concluding(fact):
                tests = self._tests[first] & self._tests[second]
                if tests and reason:
                    border.append((tests, reason))
                elif tests and first not in seen:
                    seen.add(first)
                    order.append(first)
        found = []
        for tests, reason in border:
            if tests & ~plain:
                found.append((tests & ~plain, reason))
                plain |= tests
        return found

    def _unsolved(self, facts: Iterable[Fact]) -> list[Fact]:
        """What the facts depend on. Outside cycles, each comes after its premises."""
        order: list[Fact] = []
        seen: set[Fact] = set()
        waiting = [(fact, False) for fact in facts]
        while waiting:
            fact, is_finished = waiting.pop()
            if is_finished:
                order.append(fact)
            elif fact not in seen and fact not in self._tests:
                seen.add(fact)
                waiting.append((fact, True))
                for first, second, _ in self._rules.concluding(fact):
                    waiting += [(premise, False) for premise in (first, second) if premise not in seen]
        return order

    def _solve(self, order: list[Fact]) -> None:
        tests = self._tests
        users: dict[Fact, list[tuple[int, Fact]]] = defaultdict(list)
        tests |= {fact: self._given.get(fact, 0) for fact in order}
        for number, fact in enumerate(order):
            for first, second, _ in self._rules.concluding(fact):
                tests[fact] |= tests[first] & tests[second]
                users[first].append((number, second))
                if second is not first:
                    users[second].append((number, first))
        # In rounds through the order, so that what a cycle adds is passed on once for many tests.
        waiting = [(0, number) for number, fact in enumerate(order) if tests[fact]]
        queued = {number for _, number in waiting}
        while waiting:
            turn, number = heapq.heappop(waiting)
            queued.remove(number)
            known = tests[order[number]]
            for user, other in users[order[number]]:
                more = tests[order[user]] | (known & tests[other])
                if more != tests[order[user]]:
                    tests[order[user]] = more
                    if user not in queued:
                        queued.add(user)
                        heapq.heappush(waiting, (turn if user > number else turn + 1, user))
