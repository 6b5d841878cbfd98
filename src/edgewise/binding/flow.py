"""What an expression may be, as far as inference has followed it. Shared by the dynamically typed languages.

A *value* is any hashable thing that a language uses for a module, a class, an instance and so on. Inference is
bounded by the size of these sets and by a count of hops through parameters, and never by time or order.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic

from msgspec import Struct

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    ValueT = TypeVar("ValueT", covariant=True, default=Any)
else:
    from typing import TypeVar

    ValueT = TypeVar("ValueT", covariant=True)
OtherT = TypeVar("OtherT")

MOST_VALUES = 8
MOST_CALLS = 48
"""A parameter takes its values from the calls of its function's name only if there are at most this many."""


class Step(IntEnum):
    """The ways in which a value travels, from the most to the least reliable."""

    RULE = 0
    DECLARED = 1
    ASSIGNED = 2
    ATTRIBUTE = 3
    RETURNED = 4
    ELEMENT = 5
    ARGUMENT = 6


class Flow(Struct, Generic[ValueT], frozen=True, gc=False, cache_hash=True):
    """`step` is the least reliable one on the way. `open` says that there may be other values than these."""

    values: tuple[ValueT, ...]
    step: int = Step.RULE
    open: bool = False
    doubts: int = 0

    def through(self, step: int) -> "Flow[ValueT]":
        return self if step <= self.step or not self.values else Flow(self.values, step, self.open, self.doubts)

    def via(self, origin: "Flow[object]") -> "Flow[ValueT]":
        """This, as it was got from another flow: no more reliable than that one, and with its doubts."""
        step = origin.step if origin.step > self.step and self.values else self.step
        if step == self.step and not origin.doubts:
            return self
        return Flow(self.values, step, self.open, self.doubts | origin.doubts)

    def with_values(self, values: Iterable[OtherT]) -> "Flow[OtherT]":
        return Flow(tuple(dict.fromkeys(values)), self.step, self.open, self.doubts)

    def doubted(self, doubts: int) -> "Flow[ValueT]":
        return Flow(self.values, self.step, self.open, self.doubts | doubts) if doubts else self


NOTHING: Flow[Any] = Flow(())
UNKNOWN: Flow[Any] = Flow((), Step.RULE, True)


def union(flows: Iterable[Flow[ValueT]]) -> Flow[ValueT]:
    values: tuple[ValueT, ...] = ()
    step, is_open, doubts = 0, False, 0
    for flow in flows:
        if flow.values:
            values = tuple(dict.fromkeys(values + flow.values)) if values else flow.values
            step = flow.step if flow.step > step else step
        is_open |= flow.open
        doubts |= flow.doubts
    return UNKNOWN.doubted(doubts) if len(values) > MOST_VALUES else Flow(values, step, is_open, doubts)


STEP_EVIDENCE = (
    "class-hierarchy",
    "declared-type",
    "assignment-flow",
    "attribute-flow",
    "return-flow",
    "container-flow",
    "argument-flow",
)
"""The evidence for a member found on a receiver, by the receiver's step."""
