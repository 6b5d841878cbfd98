from kitchen import Hob, Oven, logged, spare


class Cook:
    def __init__(self, tool):
        self.tool = tool
        self.spares = []
        self.by_name = {"main": Oven()}

    def stock(self):
        self.spares.append(spare())

    def work(self):
        self.tool.heat()
        for each in self.spares:
            each.heat()
        self.by_name["main"].heat()
        for _, value in self.by_name.items():
            value.heat()


def pair():
    return Oven(), Hob()


def warm(thing):
    thing.heat()


def unknown(thing, oven, words):
    thing.ignite()
    thing.heat()
    oven.heat()
    words.strip()


def lunch():
    Oven.ready().heat()
    first, second = pair()
    second.heat()
    with spare() as hob:
        hob.heat()
    logged(Hob())
    logged(first).heat()
