"""What a binder passed on its way to a target, and does not model.

A doubt travels with the value that it touched. A verdict that has one is never settled: its site goes to the server,
and its confidence is measured apart from that of the same evidence without a doubt.

Values hold their doubts as a plain `int`, which is 0 for none, as that is joined far faster than a flag.
"""

from enum import IntFlag, auto


class Doubt(IntFlag):
    OVERLOAD = auto()  # one of several signatures gives the result
    DECORATOR = auto()  # a decorator or wrapper may have replaced the definition
    CONSTRUCTION = auto()  # calling the class may give something else, as with `__new__` or a metaclass
    DESCRIPTOR = auto()  # reading the member runs code that may give anything
    TYPE_VARIABLE = auto()  # the type depends on type arguments that were not worked out
    MACRO = auto()  # a macro or generated code may declare or hide the name
    NARROWING = auto()  # a check or an assignment may have narrowed the declared type
    LIBRARY_TYPE = auto()  # only a library knows the type, or the members of a base
    CONVERSION = auto()  # an implicit conversion or coercion may choose another target
