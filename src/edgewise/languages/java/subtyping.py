"""Which types fit which, and what a generic method's type variables stand for.

A test gives `YES`, `NO`, or `MAYBE` where a type is unknown or absent, so that `min` is "and" and `max` is "or".
"""

from collections.abc import Sequence

from edgewise.languages.java.classes import Classes
from edgewise.languages.java.declarations import Declarations
from edgewise.languages.java.shapes import FINAL
from edgewise.languages.java.type_values import (
    FREE,
    NUMERIC,
    OBJECT,
    Array,
    Class,
    Intersection,
    Type,
    Variable,
    Wildcard,
    boxed,
    contains,
    in_project,
    plain,
    unboxed,
    upper,
    widens,
)

NO, MAYBE, YES = range(3)
EXACT, LOWER, UPPER = range(3)
_ABOVE_ARRAYS = (OBJECT.id, "java.lang.Cloneable", "java.io.Serializable")


def is_primitive(type_: object) -> bool:
    return isinstance(type_, str) and type_ not in ("null", FREE)


class Subtyping:
    def __init__(self, classes: Classes, declarations: Declarations) -> None:
        self._classes = classes
        self._declarations = declarations

    def fits(self, actual: Type, formal: Type, free: Sequence[Variable], *, boxing: bool) -> int:
        """Whether a value can be passed for a parameter. The `free` variables may stand for anything in bounds."""
        if actual is None or formal is None:
            return MAYBE
        if actual == "void":
            return NO
        if is_primitive(actual) == is_primitive(formal):
            return self.is_subtype(actual, formal, free)
        if not boxing:
            return NO
        if is_primitive(actual):
            return self.is_subtype(boxed(actual), formal, free)
        return MAYBE if actual == FREE else self.is_subtype(unboxed(self._classes.erased(actual)), formal, free)

    def is_subtype(self, lower: Type, higher: Type, free: Sequence[Variable] = ()) -> int:
        if lower is None or higher is None:
            return MAYBE
        if is_primitive(lower) or is_primitive(higher):
            return YES if isinstance(lower, str) and isinstance(higher, str) and widens(lower, higher) else NO
        if lower == higher or isinstance(lower, str) or higher == OBJECT:
            return YES
        if isinstance(higher, Variable):
            if higher not in free:
                return YES if self._extends(lower, higher) else NO
            bound = self._classes.bound(higher)
            bounds = bound.parts if isinstance(bound, Intersection) else (bound,)
            return min(self.is_subtype(lower, self._classes.erased(each)) for each in bounds)
        if isinstance(higher, Intersection):
            return min(self.is_subtype(lower, part, free) for part in higher.parts)
        if isinstance(higher, Array):
            if not isinstance(lower, Array) or (is_primitive(lower.element) and lower != higher):
                return NO
            return self.is_subtype(lower.element, higher.element, free)
        if not isinstance(higher, Class):
            return MAYBE
        if isinstance(lower, Array):
            return YES if higher.id in _ABOVE_ARRAYS else NO
        return self._is_subclass(lower, higher, free)

    def _extends(self, lower: Type, higher: Variable) -> bool:
        seen = []
        while isinstance(lower, Variable) and lower not in seen:
            seen.append(lower)
            lower = self._classes.declared_bound(lower)
        return higher in seen

    def _is_subclass(self, lower: Type, higher: Class, free: Sequence[Variable]) -> int:
        viewed = self._classes.viewed_as(lower, higher.id)
        if viewed is None:
            classes, shape = self._classes.classes_of(lower), self._declarations.shape(higher.id)
            # No class of a library extends one of the project's.
            closed = in_project(higher.id) or (shape and shape.flags & FINAL)
            unseen = not classes or (not closed and any(self._classes.absent_ancestors(each.id) for each in classes))
            return MAYBE if unseen else NO
        if len(viewed.arguments) == len(higher.arguments):
            for given, wanted in zip(viewed.arguments, higher.arguments, strict=True):
                if self._excludes(wanted, given, free):
                    return NO
        return YES

    def _excludes(self, wanted: Type, given: Type, free: Sequence[Variable]) -> bool:
        """Whether a type argument plainly is not within another. Only classes are compared, by their erasure."""
        bound = plain(wanted)
        if not isinstance(given, Class) or not isinstance(bound, Class):
            return False
        if not isinstance(wanted, Wildcard):
            return given.id != bound.id and bool(
                self._declarations.shape(given.id) or self._declarations.shape(bound.id)
            )
        pair = Class(given.id), Class(bound.id)
        return self.is_subtype(*(pair[::-1] if wanted.lower else pair), free) == NO

    def common(self, types: Sequence[Type]) -> Type:
        """The least type above all of these."""
        distinct = list(dict.fromkeys(each for each in types if each != FREE))
        if len(distinct) < 2 or None in distinct:
            return distinct[0] if len(distinct) == 1 else None
        bare = list(map(unboxed, distinct))
        if any(map(is_primitive, distinct)) and (len(set(bare)) == 1 or all(each in NUMERIC for each in bare)):
            return bare[0] if len(set(bare)) == 1 else promoted(bare)
        references = [boxed(each) for each in distinct if each != "null"]
        for candidate in references:
            if all(self.is_subtype(each, candidate) == YES for each in references):
                return candidate
        classes = [self._classes.classes_of(each) for each in references]
        if not all(classes) or any(self._classes.absent_ancestors(each.id) for group in classes for each in group):
            return None
        above = [name for each in classes[0] for name in self._classes.ancestors(each.id)]
        shared = [
            name for name in dict.fromkeys(above) if all(self._classes.viewed_as(each, name) for each in references)
        ]
        least = [name for name in shared if not any(o != name and name in self._classes.ancestors(o) for o in shared)]
        least.sort(key=self._declarations.is_interface)
        parts = tuple(self._shared_view(references, name) for name in least)
        return Intersection(parts) if len(parts) > 1 else parts[0] if parts else OBJECT

    def _shared_view(self, types: Sequence[Type], name: str) -> Type:
        views = {self._classes.viewed_as(each, name) for each in types}
        return views.pop() if len(views) == 1 else Class(name, (None,) * len(self._classes.variables(name)))


def promoted(types: Sequence[Type]) -> Type:
    """The type of arithmetic on these."""
    if not all(each in NUMERIC for each in types):
        return None
    return next((wide for wide in ("double", "float", "long") if wide in types), "int")


class Inference:
    """Gathers what a call's arguments and context say of its type variables."""

    def __init__(self, classes: Classes, subtyping: Subtyping, variables: Sequence[Variable]) -> None:
        self._classes = classes
        self._subtyping = subtyping
        self._bounds: dict[Variable, tuple[list[Type], list[Type], list[Type]]] = {v: ([], [], []) for v in variables}
        self._blind: set[Variable] = set()

    def relate(self, formal: Type, actual: Type, way: int = LOWER) -> None:
        """Note that `actual` is `formal` itself, or below it (`LOWER`), or above it (`UPPER`)."""
        if not self._bounds or actual in ("null", FREE, "void") or not contains(formal, self._bounds.__contains__):
            return
        if actual is None:
            self._blind.update(v for v in self._bounds if way != UPPER and contains(formal, v.__eq__))
        elif isinstance(formal, Variable):
            self._bounds[formal][way].append(boxed(actual))
        elif isinstance(formal, Array):
            if isinstance(actual, Array):
                self.relate(formal.element, actual.element, way)
        elif isinstance(formal, Class):
            self._relate_classes(formal, boxed(actual), way)

    def _relate_classes(self, formal: Class, actual: Type, way: int) -> None:
        if way != UPPER:
            mine, theirs = formal, self._classes.viewed_as(actual, formal.id)
            if theirs is None or len(theirs.arguments) != len(mine.arguments):
                self.relate(formal, None)
                return
        elif isinstance(actual, Class) and (viewed := self._classes.viewed_as(formal, actual.id)):
            mine, theirs = viewed, actual
        else:
            return
        for wanted, given in zip(mine.arguments, theirs.arguments, strict=False):
            if way == UPPER:
                if isinstance(given, Wildcard):
                    self.relate(plain(wanted), given.bound, LOWER if given.lower and given.bound else UPPER)
                elif given is not None:
                    self.relate(plain(wanted), given, EXACT)
            elif isinstance(wanted, Wildcard):
                self.relate(
                    wanted.bound, plain(given) if wanted.lower else upper(given), UPPER if wanted.lower else LOWER
                )
            else:
                self.relate(wanted, given, EXACT)

    def solution(self, default: Type = None, *, final: bool = False) -> dict[Variable, Type]:
        """A variable of which nothing is said gets `default`, or in the `final` solution its declared bound."""
        found: dict[Variable, Type] = {}
        for variable, (exact, lower, higher) in self._bounds.items():
            if exact:
                found[variable] = next((each for each in exact if not contains(each, lambda t: t is None)), exact[0])
            elif variable in self._blind:
                found[variable] = None
            elif lower:
                found[variable] = self._subtyping.common(lower)
            elif narrow := [each for each in higher if each != OBJECT]:
                found[variable] = narrow[0]
            else:
                found[variable] = self._classes.erased(variable) if final else default
        return found
