class Oven:
    def heat(self):
        return self

    @classmethod
    def ready(cls):
        return cls()


class Hob:
    def heat(self):
        return self

    def ignite(self): ...

    def __enter__(self):
        return self

    def __exit__(self, *failure): ...


def spare():
    return Hob()


def logged(thing):
    return thing
