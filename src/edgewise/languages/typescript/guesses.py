"""The candidates for a member of a receiver that is unknown, with the clues that rank them."""

from collections.abc import Collection

from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess, likeness
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.extraction import is_test_file
from edgewise.languages.typescript.targets import Targets
from edgewise.languages.typescript.values import BARE, Found, Instance, Place

_COMMON_TYPES = tuple(
    frozenset(f"{names} toString valueOf hasOwnProperty".split())
    for names in (
        "at concat entries every fill filter find findIndex flat flatMap forEach includes indexOf join keys lastIndexOf"
        " length map pop push reduce reverse shift slice some sort splice unshift values",
        "at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf length match normalize padEnd"
        " padStart repeat replace search slice split startsWith substr substring toLowerCase toUpperCase trim",
        "add clear delete entries forEach get has keys set size values",
        "then catch finally",
        "apply bind call length name",
        "exec test lastIndex source flags",
        "next return throw",
        "addListener close destroy emit end listeners off on once pause pipe read removeAllListeners removeListener"
        " resume write",
        "addEventListener append appendChild blur click contains dispatchEvent focus getAttribute querySelector remove"
        " removeChild removeEventListener setAttribute",
    )
)
_MOST_OTHERS = 6
RUNNABLE = frozenset({"method", "alias", "accessor"})


class Guesses(Targets):
    @remembered()
    def roles(self, name: str) -> frozenset[str]:
        """What the project has under a member's name: `method`, `accessor`, `alias`, `field` or `export`.

        `added` says that it may be added to a type of another file or of a library.
        """
        return frozenset(role for _, roles in self.project.postings(f"member:{name}") for role in roles)

    @remembered()
    def _owners(self, path: str, name: str, called: bool) -> tuple[tuple[Instance, str], ...]:
        """A file's shapes that have a method of this name, or a getter if it is only read, each with its symbol."""
        found = []
        for ref in self.interface(path).owners.get(name, ()):
            shape = self.term(path, ref)
            refs = shape.members.get(name) or shape.statics[name]
            target = self.target(Found(tuple(Place(path, each, BARE[0]) for each in refs)))
            if target.kind == "callable" or (target.kind == "getter" and not called):
                found.append((Instance(path, ref, BARE[0]), target.name))
        return tuple(found)

    def guessed(
        self, here: str, near: Collection[str], receiver: str, name: str, used: list[str], called: bool
    ) -> Verdict:
        """`near` are the files that `here` imports, and `used` the members that it takes from the receiver."""
        others = [other for other in used if other != name][:_MOST_OTHERS]
        paths = [path for path, roles in self.project.postings(f"member:{name}") if RUNNABLE.intersection(roles)]
        if capped := len(paths) > MOST_EXAMINED:
            paths = [
                p
                for p in paths
                if p == here or p in near or likeness(receiver, p.rpartition("/")[2].split(".")[0]) == 2
            ]
        owners = [owner for path in paths[:MOST_EXAMINED] for owner in self._owners(path, name, called)]
        folder, clues = here.rpartition("/")[0], []
        for owner, target in owners[: 2 * MOST_EXAMINED]:
            shared = sum(self._has(owner, other) for other in others)
            nearness = (
                3 if owner.path == here else 2 if owner.path in near else int(owner.path.rpartition("/")[0] == folder)
            )
            test_only = is_test_file(owner.path) and owner.path != here
            overrides = self._overrides(owner, name)
            clues.append(
                Clues(target, self.at(owner).name, nearness, shared, len(others) - shared, overrides, True, test_only)
            )
        if "field" in self.roles(name):
            clues.append(Clues(None, ""))
        common = [sum(other in members for other in others) for members in _COMMON_TYPES if name in members]
        built_in = (max(common), len(others) - max(common)) if common else None
        return guess(receiver, clues, built_in, capped=capped or len(owners) > 2 * MOST_EXAMINED)

    @remembered(False)
    def _has(self, owner: Instance, name: str) -> bool:
        found = self.member(owner, name)
        return bool(found and (found.places or found.flow.values)) or name in self.at(owner).statics

    @remembered(False)
    def _overrides(self, owner: Instance, name: str) -> bool:
        return any(found.places for found in self.overridden(owner, name, False))

    def overridden(self, owner: Instance, name: str, static: bool) -> list[Found]:
        """The nearest member of a name in each of a shape's bases and interfaces, and in the type expected of it."""
        shape = self.at(owner)
        refs = (
            shape.parents
            if static
            else [*(shape.bases if shape.kind != "object" else ()), *shape.interfaces, shape.context]
        )
        flows = [self.evaluate(owner.path, ref, owner.setting) for ref in refs]
        findings = [
            found._replace(step=max(found.step, flow.step))
            for flow in flows
            for value in flow.values
            if not isinstance(value, v.Simple) and (found := self.lookup(value, name, value))
        ]
        return [
            found
            for found in findings
            if not any(p.path == owner.path and p.ref in shape.members.get(name, ()) for p in found.places)
        ]
