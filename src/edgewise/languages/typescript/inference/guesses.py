"""The candidates for a member of a receiver that is unknown, with the clues that rank them."""

from typing import Literal, NamedTuple

from edgewise.binding.namesakes import MOST_EXAMINED, Namesake, Surroundings, examined, guess
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict
from edgewise.languages.typescript import listings
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.targets import overridden, stored, target_of
from edgewise.languages.typescript.inference.values import Found, Instance
from edgewise.languages.typescript.paths import file_key, is_test_file

Wanted = Literal["method", "method or getter", "field"]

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
        "next return throw done value",
        "cause code message name stack",
        "addListener close destroy emit end listeners off on once pause pipe read removeAllListeners removeListener"
        " resume write",
        "addEventListener append appendChild blur checked children classList className click contains current dataset"
        " dispatchEvent focus getAttribute height id querySelector remove removeChild removeEventListener setAttribute"
        " style value width",
        "altKey button clientX clientY code ctrlKey currentTarget data detail key metaKey preventDefault shiftKey"
        " stopPropagation target type",
        "body data headers json method ok params query status text url",
    )
)
_MOST_OTHERS = 6
_ROLES: dict[Wanted, int] = {
    "method": listings.RUNNABLE,
    "method or getter": listings.RUNNABLE,
    "field": listings.STORED,
}


class Receiver(NamedTuple):
    """What the text says of a receiver: its name, the other members taken from it, and whether a library gave it."""

    name: str
    others: tuple[str, ...]
    from_library: bool


def guessed(engine: Engine, here: Surroundings, receiver: Receiver, name: str, wanted: Wanted) -> Verdict:
    others = receiver.others[:_MOST_OTHERS]
    paths = _holders(engine, name, _ROLES[wanted])
    near = examined(here, receiver.name, paths, lambda path: (path, file_key(path)[1:]))
    owners = [owner for path in near for owner in _owners(engine, path, name, wanted)]
    closest = examined(here, receiver.name, owners, lambda owner: (owner[0].path, engine.shape(owner[0]).name))
    candidates = []
    for owner, target, overrides in closest:
        shared = sum(_has(engine, owner, other) for other in others)
        type_name, in_test = engine.shape(owner).name, is_test_file(owner.path)
        candidates.append(
            Namesake(target, owner.path, type_name, shared, len(others) - shared, overrides, True, in_test)
        )
    if engine.roles(name) & (listings.RUNNABLE if wanted == "field" else listings.FIELD):
        candidates.append(Namesake(None, "", ""))
    common = [sum(other in members for other in others) for members in _COMMON_TYPES if name in members]
    built_in = (max(common), len(others) - max(common)) if common else None
    if receiver.from_library and not (built_in and not built_in[1]):
        built_in = 0, 0
    return guess(here, receiver.name, candidates, built_in, capped=max(len(paths), len(owners)) > MOST_EXAMINED)


@remembered(())
def _holders(engine: Engine, name: str, roles: int) -> tuple[str, ...]:
    return tuple(path for path, role in engine.project.posted(listings.ROLES, name) if role & roles)


@remembered(())
def _owners(engine: Engine, path: str, name: str, wanted: Wanted) -> tuple[tuple[Instance, str, bool], ...]:
    """A file's shapes that have such a member, each with the member's symbol and whether that overrides another."""
    found = []
    for ref in engine.entries(path, listings.OWNER, name):
        owner = Instance(path, ref)
        shape = engine.shape(owner)
        member = Found(tuple(map(owner.beside, shape.members.get(name) or shape.statics[name])))
        if wanted == "field":
            symbols = stored(engine, member)
        else:
            target = target_of(engine, member)
            is_wanted = target.kind == "callable" or (target.kind == "getter" and wanted != "method")
            symbols = [target.name] if is_wanted else []
        if symbols:
            found.append((owner, symbols[0], any(each.places for each in overridden(engine, owner, name, False))))
    return tuple(found)


@remembered(False)
def _has(engine: Engine, owner: Instance, name: str) -> bool:
    found = engine.member(owner, name)
    return bool(found and (found.places or found.flow.values)) or name in engine.shape(owner).statics
