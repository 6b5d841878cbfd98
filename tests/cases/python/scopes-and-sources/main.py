def pick():
    return 1


def other():
    return 2


class Shelf:
    def pick():
        return 3

    first = pick()

    def method(self, default=other()):
        return pick()


def comprehension(items):
    firsts = [pick() for pick in items]
    return firsts, pick()


def assigned_later():
    pick()
    pick = None


def outer():
    def pick():
        return 4

    def skips():
        global pick
        return pick()

    def shares():
        nonlocal pick
        return pick()

    return lambda: other()


def matches(value):
    match value:
        case [pick]:
            pick()
        case Shelf(first=other):
            other()


def handles(lock):
    with lock as pick:
        pick()
    if other := lock.next:
        other()


print(f"{pick()!r:>{other()}}", [*Shelf.pick()] if False else "")
type(pick()).mark = 1


def twice():
    return 1


twice()


def twice():
    return 2


twice()
