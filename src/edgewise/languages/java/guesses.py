"""The verdict on a call or a field for which no known member fits."""

from collections.abc import Sequence

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.sites import Verdict, external, unresolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.layout import is_test
from edgewise.languages.java.library import is_common_method
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import FIELDS, METHODS, PRIVATE, VARARGS, Posted
from edgewise.languages.java.type_values import OBJECT, Type, in_project


class _Imported:
    """The files whose classes a file imports by name, as a container."""

    def __init__(self, recorder: Recorder) -> None:
        self._names = {each.at.name for each in recorder.types.declarations.body.imports}

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path.rpartition("/")[2].removesuffix(".java") in self._names


class Guesses:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._types = recorder.types
        self._imported = _Imported(recorder)

    def method(self, name: str, receiver_type: Type, count: int | None, receiver: t.Term | None) -> Verdict:
        """`count` is the number of arguments, if it is known."""
        types = self._types
        classes = types.classes.classes_of(receiver_type)
        if absent := [ancestor for each in classes for ancestor in types.classes.absent_ancestors(each.id)]:
            return self._of_absent(absent, name, "outside-base" if in_project(classes[0].id) else "outside-import")
        posted = types.project.posted(METHODS, name)
        if not posted and not any(name in shape.methods for shape in types.declarations.body.classes.values()):
            missing = any(in_project(each.id) for each in classes) or receiver_type == OBJECT
            return unresolved("undefined-name") if missing else external("foreign-name")
        return self._ranked(posted, receiver, count, is_common=is_common_method(name))

    def field(self, name: str, receiver: t.Term | None) -> Verdict | None:
        """For an unknown receiver, if the project has a field of this name."""
        posted = self._types.project.posted(FIELDS, name)
        return self._ranked(posted, receiver, None, is_common=name == "length") if posted else None

    def _of_absent(self, absent: list[str], name: str, evidence: str) -> Verdict:
        if any(map(in_project, absent)):
            return unresolved("undefined-name")  # Lombok's `@Delegate` writes it.
        verdicts = [self._recorder.absent(each, name, evidence) for each in absent]
        if len(verdicts) == 1 or all(self._types.declarations.shape(each) for each in absent):
            return verdicts[0]
        is_accounted = all(each.outcome == "external" for each in verdicts)
        return external(evidence) if is_accounted else unresolved("unknown-import")

    def _ranked(
        self, posted: Sequence[tuple[str, list[Posted]]], receiver: t.Term | None, count: int | None, *, is_common: bool
    ) -> Verdict:
        own = self._recorder.path
        here = Surroundings(own, self._imported, is_test(own), self._recorder.source)
        name = self._name_of(receiver)
        found = [(path, each) for path, listed in posted for each in listed if not each.flags & PRIVATE or path == own]
        chosen = examined(here, name, found, lambda candidate: (candidate[0], _owner(candidate[1])))
        namesakes = [
            Namesake(
                f"{path}::{each.symbol}",
                path,
                _owner(each),
                overrides=each.overrides,
                fits=count is None or count == each.arity or bool(each.flags & VARARGS and count >= each.arity - 1),
                in_test=is_test(path),
            )
            for path, each in chosen
        ]
        return guess(here, name, namesakes, (0, 0) if is_common else None, capped=len(chosen) < len(found))

    def _name_of(self, receiver: t.Term | None) -> str:
        if isinstance(receiver, t.Local):
            return self._types.declarations.body.slots[receiver.slot]
        return receiver.at.name if isinstance(receiver, t.Name | t.Select | t.Call) else ""


def _owner(member: Posted) -> str:
    names = member.symbol.partition("(")[0].split(".")
    return names[max(0, len(names) - 2)]
