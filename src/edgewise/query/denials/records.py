"""What the test of denials finds."""

from enum import Enum
from typing import NamedTuple

from edgewise.wording import first_few


class Way(Enum):
    """How a symbol may be used without an edge. Each value starts the sentence that tells the user."""

    SPECIAL = "the language calls it without naming it"
    HANDLER = "it handles requests, which may come from outside"
    ENTRY = "an entry point, which is started from outside the code"
    TEST = "a test, which a test runner calls"
    OVERRIDE = "it overrides a library's method"
    LIBRARY_BASE = "its type derives from a library's, so code outside the project may use it"
    DECORATED = "it is decorated, so a framework may call it"
    VALUE = "it is used as a value, through which it may be called"
    BASE_USED = "it overrides a member whose other uses may reach it"
    BY_SUBTYPES = "the constructors of its subtypes call it without naming it"
    BY_NAME = "libraries call a method of this name on any object"
    IN_OBJECT = "a member of an object, which may be handed on"
    NESTED = "a nested type, which its owner may look up"
    MERGED = "it adds to a library's declarations"
    TWIN = "one of several definitions of its name"
    LOADED = "what holds it is handed on, or is loaded by its name or by convention"
    SERIALISED = "a serialiser may read it"
    DERIVED = "a type may be derived from it at run time"
    EXPORTED = "its name is in a list of exports"
    CLASS_VALUE = "its class is handed on as a value, and may be called there"
    REGISTERED = "a base or metaclass may register it"
    LISTED = "reflection lists what holds it, or looks names up in it"
    SUBTYPES_LISTED = "the subclasses of its base are searched for"
    CONTRACT = "its class fits a type without declaring it, so the uses of that type may reach it"
    TEXT = "its name is in a string, template or configuration"
    UNPARSED = "its name stands in code that could not be parsed"
    UNBOUND = "its name is in code whose target is not known"
    BUILT_NAME = "its name may be put together"


class Line(NamedTuple):
    """A line of any of the project's files, indexed or not."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class BlindSpot(NamedTuple):
    """One way in which a symbol may be used, with all the places that suggest it and the names that are involved."""

    way: Way
    places: tuple[Line, ...] = ()
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [first_few(self.names, 3), first_few([str(place) for place in self.places])]
        evidence = " at ".join(filter(None, parts))
        return f"{self.way.value}: {evidence}" if evidence else self.way.value
