import enum
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

LIMIT = 3
hits = 0


class Colour(enum.Enum):
    RED = 1


class Signal(enum.Enum):
    RED = 2


@dataclass
class Boat:
    name: str
    length: int = 0


@dataclass
class Ferry(Boat):
    decks: int = 1


class Rope(NamedTuple):
    name: str
    length: int


class Berth(TypedDict):
    length: int


class Harbour:
    fee = 5

    def __init__(self, name):
        self.name = name

    def rename(self, name):
        self.name = name

    def become(self, other):
        self.__class__ = other
        return self.__class__

    def later(self):
        def moor():
            self.boats = []

        return moor, self.boats


class Marina(Harbour):
    def close(self):
        self.name = ""
        return self.fee


def count():
    global hits
    hits += 1
