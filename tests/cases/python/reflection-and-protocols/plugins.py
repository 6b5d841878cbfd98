from functools import singledispatch


class Meta(type):
    def __init__(cls, *arguments): ...


class Plugin(metaclass=Meta):
    known = {}

    def __init_subclass__(cls):
        Plugin.known[cls.__name__] = cls


class Lamp(Plugin): ...


def make(name):
    Plugin.known[name]()
    for kind in Plugin.__subclasses__():
        kind()


@singledispatch
def show(value): ...


@singledispatch
def hide(value): ...


@show.register
def show_number(value: int): ...


@hide.register(int)
def hide_number(value): ...


show(1)
