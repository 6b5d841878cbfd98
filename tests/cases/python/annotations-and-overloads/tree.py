from typing import Literal, Optional, TypeAlias, Union, cast, overload


class Bud:
    def fall(self): ...

    def grow(self) -> "Optional[Leaf]": ...


class Leaf:
    def fall(self): ...


Either: TypeAlias = Union[Bud, Leaf]
Same = Leaf


@overload
def shed(part: Bud) -> Bud: ...
@overload
def shed(part: Leaf) -> Leaf: ...
def shed(part):
    return part


def autumn(parts: list["Leaf"], any_part: Either, word: Literal["Bud"], thing):
    for part in parts:
        part.fall()
    cast("Bud", thing).fall()
    shed(any_part)
    if not isinstance(thing, Leaf):
        return
    thing.fall()
    return Same()
