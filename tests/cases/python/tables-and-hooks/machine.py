from steps import REGISTRY, STEPS, chosen, rinse, weight


class Drum:
    def __len__(self): ...

    def __getattr__(self, name): ...

    def _speed(self): ...

    speed = property(_speed)

    def on_start(self): ...

    def start(self): ...

    def handle(self, event):
        handler = getattr(self, "on_" + event)
        handler()


def wash(name, items):
    REGISTRY[name]()
    STEPS["spin"]()
    STEPS[name]()
    step = chosen()
    step()
    rinse()
    sorted(items, key=weight)
    isinstance(items, weight)
    drum = Drum()
    len(drum)
    print(drum.speed)
    print(drum.colour)
