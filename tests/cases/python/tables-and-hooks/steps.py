import functools

REGISTRY = {}


def register(function):
    REGISTRY[function.__name__] = function
    return function


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


@register
def soak(): ...


@logged
def rinse(): ...


def spin(): ...


def dry(): ...


def weight(item): ...


def chosen():
    return dry


STEPS = {"spin": spin, "dry": dry}
