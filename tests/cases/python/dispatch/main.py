class Bell:
    def ring(self): ...

    def toll(self):
        self.ring()


class Handbell(Bell):
    def ring(self):
        super().ring()


class Church(Bell): ...


class Tenor(Church):
    def ring(self): ...


class Muffled:
    def ring(self): ...


class Funeral(Muffled, Bell): ...


class Rope:
    @property
    def length(self): ...

    @length.setter
    def length(self, value): ...

    def __add__(self, other): ...

    def __iter__(self): ...

    def __call__(self): ...

    def __enter__(self): ...

    def __exit__(self, *failure): ...


def peal(bell: Church):
    bell.ring()
    Bell().ring()


def done(): ...


def later(callback):
    callback()


later(done)
rope = Rope()
print(rope.length)
rope.length = 3
print(rope + rope)
rope()
for strand in rope:
    with rope:
        pass
