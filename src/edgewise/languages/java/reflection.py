"""What `Class.forName`, `getMethod` and `getField` may give, by a name that is literal or put together."""

import re

from edgewise.binding.sites import Verdict, ranked, resolved
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import CONSTRUCTOR, FIELDS, GENERATED, METHODS, READS
from edgewise.languages.java.type_values import OBJECT, Class, Type, in_project, upper


def reflected_on(recorder: Recorder, receiver: Type, method: str, pieces: list[str]) -> Verdict | None:
    """`pieces` are the name's literal parts, with unknown text between each two."""
    if not any(pieces) or not isinstance(receiver, Class) or receiver.id != "java.lang.Class":
        return None
    types, literal = recorder.types, pieces[0] if len(pieces) == 1 else None
    subject = types.classes.erased(upper(receiver.arguments[0])) if receiver.arguments else None
    owner = subject.id if isinstance(subject, Class) and subject != OBJECT else None
    if method == "forName":
        named = types.classes.qualified(literal.replace("$", "."), recorder.path).type if literal else None
        return resolved("computed-name", named.id) if isinstance(named, Class) and in_project(named.id) else None
    targets = []
    if method.endswith("Method") and (owner or not literal):
        targets = _methods(recorder, owner or recorder.scope.owner, pieces)
    elif owner and literal and (field := types.members.field(subject, literal, owner)) and field.target:
        targets = [field.target]
    if targets:
        return resolved("computed-name", *sorted(set(targets)))
    if not literal or (owner and not in_project(owner)):
        return None
    # The class is unknown, or the object is of one below it.
    posted = types.project.posted(METHODS if method.endswith("Method") else FIELDS, literal)
    namesakes = {f"{path}::{each.symbol}": 1.0 for path, listed in posted for each in listed}
    return ranked("same-name", namesakes, elsewhere=1.0) if namesakes else None


def _methods(recorder: Recorder, owner: str, pieces: list[str]) -> list[str]:
    types, pattern = recorder.types, re.compile(".*".join(map(re.escape, pieces)))
    inside = filter(in_project, types.classes.ancestors(owner))
    names = {name for each in inside for name in types.declarations.method_names(each) if pattern.fullmatch(name)}
    members = [each for name in names - {CONSTRUCTOR} for each in types.members.methods(owner, name, ())]
    return [
        each.target for each in members if in_project(each.owner) and (each.flags & READS or not each.flags & GENERATED)
    ]
