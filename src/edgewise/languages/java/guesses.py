"""The verdict on a call for which no known method fits."""

from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess
from edgewise.binding.sites import Verdict, external, unresolved
from edgewise.languages.java.classes import Classes
from edgewise.languages.java.layout import is_test
from edgewise.languages.java.library import is_common_method
from edgewise.languages.java.shapes import PRIVATE, VARARGS
from edgewise.languages.java.type_values import OBJECT, Scope, Type, in_project


def unfound(types: Classes, scope: Scope, name: str, receiver: Type, count: int | None, receiver_name: str) -> Verdict:
    """`count` is the number of arguments, if it is known."""
    classes = types.classes_of(receiver)
    if absent := [ancestor for each in classes for ancestor in types.absent_ancestors(each.id)]:
        if all("." not in each for each in absent) and types.undeclared("", scope).evidence == "undefined-name":
            return unresolved("undefined-name")
        qualified = f"{absent[0]}.{name}" if len(absent) == 1 and "." in absent[0] else None
        return external("outside-base" if in_project(classes[0].id) else "outside-import", qualified)
    namesakes = types.project.postings(f"method {name}")
    if not namesakes and not any(name in shape.methods for shape in types.body.classes.values()):
        missing = any(in_project(each.id) for each in classes) or receiver == OBJECT
        return unresolved("undefined-name") if missing else external("foreign-name")
    here = types.path
    capped = len(namesakes) > MOST_EXAMINED
    if capped:
        namesakes = sorted(namesakes, key=lambda each: types.project.layout.distance(here, each[0]))[:MOST_EXAMINED]
    file = types.project.interface(here)
    clues = []
    for path, entries in namesakes:
        for symbol, arity, flags, overrides in entries:
            if flags & PRIVATE and path != here:
                continue
            names = symbol.partition("(")[0].split(".")
            nearness = 3 if path == here else 2 if names[0] in file.imports else types.package_of(path) == file.package
            fits = count is None or count == arity or bool(flags & VARARGS and count >= arity - 1)
            owner, test_only = names[max(0, len(names) - 2)], is_test(path) and not is_test(here)
            clues.append(
                Clues(f"{path}::{symbol}", owner, nearness, overrides=overrides, fits=fits, test_only=test_only)
            )
    return guess(receiver_name, clues, (0, 0) if is_common_method(name) else None, capped=capped)
