"""Gathers the clues by which the members of one name are ranked, where the receiver is unknown."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.namesakes import MOST_EXAMINED, Namesake, Surroundings, guess, last_word, likeness
from edgewise.binding.project import remembered
from edgewise.binding.sites import Arguments, Verdict
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE
from edgewise.languages.python.inference import Inference
from edgewise.languages.python.members import Members
from edgewise.languages.python.shapes import SUBCLASSES, is_test_file, last_name
from edgewise.languages.python.values import Values
from edgewise.syntax.facts import path_of

_MOST_NAMED = 400
_EXTENDS_LIBRARY = attrgetter("extends_library")


class Question(NamedTuple):
    """An attribute of an unknown receiver. `others` are the other members that the file uses on that.

    `arguments` is None unless the attribute is called.
    """

    name: str
    receiver: Values
    receiver_name: str
    others: frozenset[str]
    arguments: Arguments | None


class _Definer(Struct, frozen=True, gc=False):
    """A class with a member of some name, and that as a `namesake` of which a site says nothing more.

    A call can be checked against the function that is `plain`, if any. An `open` class has a base with unknown
    members. A method that `extends_library` calls a library's method of its name.
    """

    owner: str
    namesake: Namesake
    is_callable: bool
    plain: str
    open: bool
    extends_library: bool


class Guesses:
    def __init__(self, inference: Inference, members: Members) -> None:
        self.project = inference.project
        self._declarations = inference.declarations
        self._classes = inference.classes
        self._members = members

    def guessed(self, question: Question, here: Surroundings, in_sight: Sequence[str]) -> Verdict:
        """`in_sight` are the site's own file and those that it imports, sorted."""
        name, arguments = question.name, question.arguments
        is_call = arguments is not None and not self._classes.roles(name) <= {"field", "global"}
        handed_out = self._class_handed_out(question)
        hint = last_name(handed_out) or question.receiver_name
        owners = self._classes.owners(name, not is_call)
        capped = len(owners) > MOST_EXAMINED
        if capped:
            by_path = self._owners_by_path(name, not is_call)
            near = [owner for path in in_sight for owner in by_path.get(path, ())[:MOST_EXAMINED]]
            chosen = dict.fromkeys([*near, *self._named_alike(name, not is_call, last_word(hint))])
            definers = tuple(self._definer(owner, name) for owner in list(chosen)[:MOST_EXAMINED])
        else:
            definers = self._definers(name, not is_call)
        used = question.others
        shared = [used & self._all_members(each.owner) for each in definers] if used else [used] * len(definers)
        others = self._telling(used, shared)
        candidates = []
        for definer, had in zip(definers, shared, strict=True):
            if definer.is_callable or not is_call:
                fits = self._fits(definer, arguments, here, handed_out)
                namesake = definer.namesake
                if others or not fits:
                    missing = 0 if definer.open else len(others) - len(had)
                    namesake = replace(namesake, shared=len(had), missing=missing, fits=fits)
                candidates.append(namesake)
        common = [len(others & members) for members in _common_types_with(name)]
        built_in = (max(common), len(others) - max(common)) if common else None
        is_from_library = any(map(_is_from_library, question.receiver.values))
        # A library's type is a rival too, and may have any of the other members.
        is_rivalled = any(map(_EXTENDS_LIBRARY, definers)) and (not built_in or built_in[1] > 0)
        if is_rivalled or (not built_in and is_from_library and _is_plain(name)):
            built_in = 0, 0
        verdict = guess(here, hint, candidates, built_in, capped=capped)
        if is_from_library and verdict.evidence in ("same-name", "common-name"):
            return replace(verdict, evidence="library-value")
        return verdict

    def _class_handed_out(self, question: Question) -> str:
        """A library that is asked through a class mostly hands out instances of that. This has their member."""
        for value in question.receiver.values:
            if type(value) is v.FromLibrary and value.origin and value.called:
                found = self._classes.find(value.origin, question.name)
                if found and found.in_project:
                    return found.owner
        return ""

    def _telling(self, others: frozenset[str], shared: list[frozenset[str]]) -> frozenset[str]:
        """A member that only other classes of the project have is likely a subclass's, and tells nothing."""
        if not others:
            return others
        had = v.COMMON_MEMBERS.intersection(others).union(*shared)
        return had | {other for other in others - had if not self._classes.roles(other)}

    def _fits(self, definer: _Definer, arguments: Arguments | None, here: Surroundings, handed_out: str) -> bool:
        if handed_out:
            is_meant = definer.owner == handed_out
        else:
            # A method that extends a library's is one of many with its name, so it must be in sight.
            path = definer.namesake.path
            is_meant = not definer.extends_library or path == here.path or path in here.imports
        return is_meant and (arguments is None or not definer.plain or self._takes(definer.plain, arguments))

    @remembered()
    def _owners_by_path(self, name: str, with_fields: bool) -> dict[str, tuple[str, ...]]:
        return {path: tuple(owners) for path, owners in groupby(self._classes.owners(name, with_fields), path_of)}

    @remembered(())
    def _named_alike(self, name: str, with_fields: bool, word: str) -> tuple[str, ...]:
        # Only a type with the first letters of the word in its name can be so like it.
        start = word[:2]
        types = self._types(name, with_fields)
        return tuple([owner for owner, own, lower in types if start in lower and likeness(word, own) == 2])

    @remembered(())
    def _types(self, name: str, with_fields: bool) -> tuple[tuple[str, str, str], ...]:
        """The first owners, each with its name, and that in lower case."""
        owners = self._classes.owners(name, with_fields)[:_MOST_NAMED]
        return tuple((owner, last_name(owner), last_name(owner).lower()) for owner in owners)

    @remembered(())
    def _definers(self, name: str, with_fields: bool) -> tuple[_Definer, ...]:
        return tuple(self._definer(owner, name) for owner in self._classes.owners(name, with_fields))

    @remembered()
    def _definer(self, owner: str, name: str) -> _Definer:
        code = self._members.own(owner, name, "code")
        target = next(iter(code or self._members.own(owner, name, "data")), None)
        root = self._members.root(target, name, "code" if code else "data") if target else None
        function = self._declarations.function(code[0]) if code else None
        above = self._classes.find(owner, name, owner) if function and function.extends else None
        root = None if root == target else root
        path, type_name = path_of(owner), last_name(owner)
        in_test, subtypes = is_test_file(path), self._subtype_count(type_name)
        return _Definer(
            owner=owner,
            namesake=Namesake(
                target, path, type_name, overrides=bool(root), in_test=in_test, root=root, subtypes=subtypes
            ),
            is_callable=bool(code) and (function is None or function.role != "property"),
            plain=code[0] if function and not function.decorators else "",
            open=self._classes.is_open(owner),
            extends_library=above is not None and not above.in_project and v.is_third_party(above.owner[1:]),
        )

    @remembered(True)
    def _takes(self, function_id: str, arguments: Arguments) -> bool:
        return self._declarations.takes(function_id, arguments)

    @remembered(0)
    def _subtype_count(self, class_name: str) -> int:
        return sum(len(classes) for _, classes in self.project.posted(SUBCLASSES, class_name))

    @remembered(frozenset())
    def _all_members(self, class_id: str) -> frozenset[str]:
        inherited = (
            v.members_of_built_in(base[1:]) or () if base[0] == OUTSIDE else self._all_members(base)
            for base in self._classes.bases(class_id)
        )
        return frozenset(self._declarations.member_names(class_id)).union(*inherited)


@lru_cache(maxsize=4096)
def _common_types_with(name: str) -> list[frozenset[str]]:
    return [members for members in v.COMMON_TYPES if name in members]


def _is_from_library(value: v.Value) -> bool:
    match value:
        case v.External(name) | v.Foreign(name):
            return v.is_third_party(name)
    return type(value) is v.FromLibrary


def _is_plain(name: str) -> bool:
    """Any library may have a member that is named by one word."""
    return "_" not in name
