import dataclasses

import models
from models import LIMIT, Berth, Boat, Colour, Ferry, Harbour, Rope


def typed(ferry: Ferry, rope: Rope, berth: Berth):
    print(ferry.name)
    rope.name.upper()
    ferry.length += 1
    ferry.decks, _ = 2, 3
    berth["length"] = 4
    return berth["length"]


def records(boat: Boat, rope: Rope):
    Ferry(name="Ann")
    Rope("line", length=2)
    Harbour(name="Kiel")
    dataclasses.replace(boat, length=9)
    rope._replace(length=3)


def patterns(thing):
    match thing:
        case Rope(length=0):
            return Colour.RED


def variables():
    models.hits = 0
    return LIMIT


def shadowed(LIMIT):
    return LIMIT


def unknown(thing, harbour):
    print(thing.length)
    return harbour.name
