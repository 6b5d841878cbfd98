"""The evidence that languages share. A language adds only what is its own."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Rule:
    """One kind of evidence. `reason` completes "bound here because ...".

    `basis` gives the cautious figure that stands until the rule is measured: `language` for the language's own
    rules, `inference` for types worked out from the code, and `guess` for names, which is never sure.
    """

    reason: str
    basis: Literal["language", "inference", "guess"]


_NAMES = {
    "scope": Rule("the name is defined in this scope or one around it", "language"),
    "import": Rule("an import leads to it", "language"),
    "star-import": Rule("an import of all of a module's names brings it in", "language"),
    "loose-import": Rule("the import fits no declared source root, and this is the file that it may mean", "inference"),
    "builtin": Rule("the name is built in, and nothing hides it", "language"),
    "alias": Rule("the name is assigned this definition", "inference"),
    "own-class": Rule("it is the class that this code belongs to, or one of its members", "language"),
    "conditional-definition": Rule("the name is bound in several branches, and this is one of them", "inference"),
    "variable": Rule("the name is this variable, whose value is called", "language"),
}
_RECEIVERS = {
    "class-hierarchy": Rule("the receiver's type is known, and this comes first among its members", "language"),
    "declared-type": Rule("the receiver's type is declared or checked", "inference"),
    "inferred-type": Rule("the receiver's type follows from results, type arguments or overloads", "inference"),
    "past-outside-base": Rule("this comes first among the project's types, but after a library's base", "inference"),
    "overload": Rule("the arguments' types choose this overload", "inference"),
    "assignment-flow": Rule("the receiver was made in this scope or module", "inference"),
    "attribute-flow": Rule("the receiver is an attribute, and this is what is assigned to it", "inference"),
    "return-flow": Rule("the receiver is what a function returns", "inference"),
    "container-flow": Rule("the receiver is an element of a container with known contents", "inference"),
    "argument-flow": Rule("the receiver is a parameter, and this is what its callers pass", "inference"),
    "partial-flow": Rule("this is one of the things that flow into the receiver; others are unknown", "guess"),
    "union": Rule("the receiver may have several types, and this is the member of one of them", "inference"),
}
_GUESSES = {
    "same-name": Rule("the receiver is unknown, and this has the name", "guess"),
    "same-members": Rule("the receiver is unknown, and this type has all the members that are used on it", "guess"),
    "receiver-name": Rule("the receiver is unknown, but it is named like this type", "guess"),
    "common-name": Rule("the receiver is unknown, and built-in types have a member of this name too", "guess"),
}
_DISPATCH = {
    "callable-flow": Rule("this function or class flows into the value that is called", "inference"),
    "implicit-call": Rule("the language runs this method for an operation on the receiver", "inference"),
    "table-entry": Rule("what is called comes from a list, map or table that holds this", "inference"),
    "computed-name": Rule("the name is put together at run time, and this one fits", "inference"),
    "handed-over": Rule("it is handed to a library here, which may call it", "inference"),
    "wrapper": Rule("a decorator or wrapper stands between the call and the definition", "inference"),
    "event": Rule("it listens to the event that is emitted here", "inference"),
}
_OUTSIDE = {
    "outside-import": Rule("it is imported from a library", "language"),
    "outside-base": Rule("the member is inherited from a type outside the project", "inference"),
    "outside-type": Rule("the receiver is of a type from outside the project", "inference"),
    "outside-flow": Rule("all that flows into the receiver is of types from outside the project", "inference"),
    "foreign-name": Rule("nothing in the project has this name", "inference"),
}
_NO_TARGET = {
    "local-value": Rule("a parameter or a local variable is called, which no definition stands for", "language"),
    "variable-value": Rule("a variable's value is called, which no definition stands for", "inference"),
    "field-value": Rule("a field's value is called, which no definition stands for", "inference"),
    "unknown-receiver": Rule("the receiver is unknown, and no type of the project has such a method", "inference"),
    "unknown-import": Rule("it comes from an import that no file and no known dependency accounts for", "guess"),
    "undefined-name": Rule("nothing binds this name", "inference"),
    "namespace": Rule("it is a namespace or package that has no file", "language"),
    "missing-module": Rule("the import names a file that is not there", "inference"),
    "too-deep": Rule("the chain of definitions is too long to follow", "inference"),
}
_ACROSS_REPOSITORIES = {
    "rival-provider": Rule("this repository has the name, but so has another", "guess"),
    "other-version": Rule("this repository has the name, but another version of it is required", "guess"),
    "undeclared-provider": Rule("this repository has the module, but no manifest requires its package", "guess"),
}

SHARED_RULES = _NAMES | _RECEIVERS | _GUESSES | _DISPATCH | _OUTSIDE | _NO_TARGET | _ACROSS_REPOSITORIES
