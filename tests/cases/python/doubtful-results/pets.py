from typing import Callable, TypeVar, overload

T = TypeVar("T")


class Cat:
    def speak(self): ...


class Dog:
    def speak(self): ...


class Factory:
    def __new__(cls) -> Dog: ...
    def speak(self): ...


class Meta(type):
    def __call__(cls) -> Dog: ...


class Pet(metaclass=Meta):
    def speak(self): ...


class Lent:
    def __get__(self, holder: object, owner: type) -> Dog: ...
    def speak(self): ...


class Kennel:
    guest = Lent()


def to_dog(make: Callable[[], Cat]) -> Callable[[], Dog]: ...


@to_dog
def wrapped() -> Cat: ...


@overload
def make(kind: int) -> Cat: ...
@overload
def make(kind: str) -> Dog: ...
def make(kind):
    return Cat() if kind == 1 else Dog()


def first(items: list[T]) -> T: ...


Factory().speak()
Pet().speak()
wrapped().speak()
make("s").speak()
Kennel().guest.speak()
first([Dog()]).speak()
