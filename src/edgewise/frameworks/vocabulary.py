"""The functions that a model's formulas can call. Each public method of `Vocabulary` is one."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from edgewise.frameworks import containers
from edgewise.frameworks.classes import Classes
from edgewise.frameworks.findings import SHARED_APP
from edgewise.frameworks.models import Model
from edgewise.frameworks.naming import class_named, modules_ending, symbol_named
from edgewise.frameworks.patterns import awaited
from edgewise.frameworks.rulebook import last_name
from edgewise.frameworks.trial import Runner
from edgewise.frameworks.values import (
    FROM_PARAMETER,
    HOLE,
    NAMED_URL,
    Closure,
    File,
    Invocation,
    Lazy,
    Object,
    Outside,
    Type,
    Unknown,
    Value,
    Wrapped,
    as_text,
    force,
    is_known,
    items,
    unwrapped,
)

_MOST_MODULES = 200
_SINGULARS = {
    "people": "person",
    "children": "child",
    "statuses": "status",
    "ies": "y",
    "sses": "ss",
    "xes": "x",
    "ches": "ch",
    "shes": "sh",
    "s": "",
}


class Vocabulary:
    def __init__(self, runner: Runner, classes: Classes, model: Model, call: Invocation) -> None:
        self._runner = runner
        self._classes = classes
        self._model = model
        self._call = call

    # Strings and lists

    def text(self, value: Value) -> Value:
        """The value if it is a string, and else None."""
        return value if isinstance(value, str) else None

    def flat(self, value: Value) -> Value:
        return items(value)

    def pairs(self, value: Value) -> Value:
        return [[key, each] for key, each in containers.pairs(value)]

    def fill(self, template: Value, values: Value) -> Value:
        return containers.filled(template, values)

    def replace(self, text: Value, old: Value, new: Value) -> Value:
        return as_text(text).replace(as_text(old), as_text(new))

    def split(self, text: Value, separator: Value) -> Value:
        return list(text.split(as_text(separator) or None)) if isinstance(text, str) else []

    def join(self, parts: Value, separator: Value) -> Value:
        return as_text(separator).join(map(as_text, items(parts)))

    def put(self, into: Value, key: Value, value: Value) -> Value:
        """Keeps a value in a map, for a later rule to find."""
        if isinstance(into, dict):
            into[as_text(key)] = value
        return into

    def without_end(self, text: Value, end: Value) -> Value:
        return as_text(text).removesuffix(as_text(end))

    def starts(self, text: Value, start: Value) -> Value:
        return isinstance(text, str) and text.startswith(as_text(start))

    def lower(self, text: Value) -> Value:
        return as_text(text).lower()

    def camel(self, text: Value) -> Value:
        """`admin/fish_ponds` becomes `Admin/FishPonds`."""
        return re.sub(r"(?:^|_|(?<=/))(\w)", lambda start: start[1].upper(), as_text(text))

    def singular(self, text: Value) -> Value:
        word = as_text(text)
        return next((word.removesuffix(many) + one for many, one in _SINGULARS.items() if word.endswith(many)), word)

    def plural(self, text: Value) -> Value:
        word = as_text(text)
        if re.search("[^aeiou]y$", word):
            return f"{word[:-1]}ies"
        return f"{word}es" if word.endswith(("ss", "us", "x", "ch", "sh")) else f"{word.removesuffix('s')}s"

    def url_of(self, name: Value) -> Value:
        """The URL of the route that has a name."""
        return f"{NAMED_URL}{as_text(name)}{NAMED_URL}"

    def shared(self, names: Value, filling: Value) -> Value:
        """In a route's path: what a rule shares under the first of some names, with `{}` filled; or else nothing."""
        return awaited([as_text(name) for name in items(names)], as_text(filling))

    def based(self, base: Value, url: Value) -> Value:
        """A URL as a client with a base sends it."""
        text = as_text(url)
        if not base or "://" in text:
            return url
        return f"{as_text(base).rstrip('/')}/{text.lstrip('/')}"

    # What a value is

    def is_path(self, value: Value) -> Value:
        """Whether it is a string, or a list of those."""
        return bool(items(value)) and all(isinstance(each, str) for each in items(value))

    def exports(self, module: Value, name: Value) -> Value:
        names = as_text(name), f"export {as_text(name)}"
        return isinstance(module, File) and any(map(self._runner.module_scope(module.path).has, names))

    def keyword(self, name: Value) -> Value:
        """An argument whose keyword a formula cannot spell, such as `if`."""
        return self._call.keywords.get(as_text(name))

    def chained(self, name: Value) -> Value:
        """The arguments of a later call in the same chain, as `only` is in `resource(...).only(...)`; or None."""
        arguments = self._call.chained.get(as_text(name))
        return None if arguments is None else items(arguments)

    def name_of(self, value: Value) -> Value:
        """The name of a function, a class, an instance's class, or something of a library."""
        value = unwrapped(value)
        value = value.types[0] if isinstance(value, Object) and value.types else value
        if isinstance(value, Closure | Type):
            return value.node.name
        return last_name(value.name) if isinstance(value, Outside) else None

    def default(self, value: Value) -> Value:
        """A module's default export, and anything else as it is."""
        return self._classes.default(unwrapped(value))

    def is_router(self, value: Value) -> Value:
        """Whether it is an object that a rule made, or a list of those."""
        found = [self._classes.default(unwrapped(each)) for each in items(value)]
        return any(isinstance(each, Object) and each.kind for each in found)

    def is_function(self, value: Value) -> Value:
        return isinstance(self._classes.default(unwrapped(value)), Closure)

    def is_unknown(self, value: Value) -> Value:
        return isinstance(value, Unknown)

    def may_be_text(self, value: Value) -> Value:
        """Whether it is not known, and no library has made it."""
        return isinstance(value, Unknown) and value is not Unknown.LIBRARY

    def is_map(self, value: Value) -> Value:
        return isinstance(value, dict)

    def view(self, value: Value) -> Value:
        """A class, or a map from methods to functions, as a handler that other functions may wrap."""
        return Wrapped(value)

    # Classes and functions

    def member(self, holder: Value, name: Value) -> Value:
        """A class's or module's member; the class itself where the model says that a library's base supplies it."""
        holder = unwrapped(holder)
        if is_known(found := force(self._classes.member(holder, as_text(name)))) and not isinstance(holder, Outside):
            return found
        lineage = self._classes.lineage(holder) if isinstance(holder, Type) else [holder]
        bases = [last_name(each.name) for each in lineage if isinstance(each, Outside)]
        return holder if any(name in self._model.supplies.get(base, ()) for base in bases) else None

    def lineage(self, value: Value) -> Value:
        """A class, or an instance's, with its bases in the project."""
        return list(self._classes.own_classes(unwrapped(value)))

    def instance(self, of: Value) -> Value:
        """An instance that the framework made."""
        if not isinstance(of, Type):
            return None
        self._runner.trial.has_given = True
        return Object(self._call.identity, types=(of,), giver=self._model.name)

    def result(self, function: Value) -> Value:
        """What a provider gives when the framework calls it."""
        self._runner.trial.has_given = True
        return Lazy(lambda: given(self._runner.run_alone(function), self._model))

    def parameter_type(self, function: Value) -> Value:
        """The class of a function's first parameter."""
        function = unwrapped(function)
        if not isinstance(function, Closure) or not function.node.parameters or not function.node.parameters[0].type:
            return None
        return self._runner.value(function.node.parameters[0].type, function.scope)

    def has_modifier(self, of: Value, word: Value) -> Value:
        """Whether a function or class is declared with a word such as `abstract`."""
        of = unwrapped(of)
        symbol = of.scope.module.symbol(of.node) if isinstance(of, Closure | Type) else None
        return symbol is not None and word in (symbol.signature or "").split()

    def public_methods(self, of: Value) -> Value:
        """Those of a class and its bases that are declared `public`, and are neither static nor overrides."""
        found: list[Value] = []
        for each in self._classes.own_classes(unwrapped(of)):
            for method in self._classes.body(each).definitions():
                is_method = isinstance(method, Closure) and method.node.name != each.node.name
                is_other = self.has_modifier(method, "static") or self.has_modifier(method, "override")
                found += [method] if is_method and self.has_modifier(method, "public") and not is_other else []
        return found

    def marks(self, of: Value, kind: Value) -> Value:
        """The objects of a kind that decorators made of a function, or of the nearest class that has any."""
        of = unwrapped(of)
        for each in [of] if isinstance(of, Closure) else self._classes.own_classes(of):
            marks = self._classes.marks(each)
            if found := [mark for mark in marks if mark.kind == self._model.kind(as_text(kind))]:
                return list(found)
        return []

    def marked(self, of: Value, kind: Value) -> Value:
        """Each method of a class and its bases that has such a mark, as a pair of the method that runs and the mark."""
        found: list[Value] = []
        hidden: set[str] = set()
        for each in self._classes.own_classes(unwrapped(of)):
            methods = [method for method in self._classes.body(each).definitions() if isinstance(method, Closure)]
            marked = [(method, mark) for method in methods for mark in items(self.marks(method, kind))]
            for method, mark in marked:
                nearest = unwrapped(self._classes.member(of, method.node.name))
                is_overridden = isinstance(nearest, Closure) and nearest.owner is not each
                if method.node.name not in hidden:
                    found.append([nearest if is_overridden else method, mark])
            hidden.update(method.node.name for method, _ in marked)
        return found

    # Finding things by their names

    def application(self) -> Value:
        """The framework's one application, where the code does not hand one around."""
        return Object(SHARED_APP + self._model.name, self._model.kind("router"))

    def module(self, name: Value) -> Value:
        """The module with a dotted name, or whose path ends so; of several, the nearest."""
        if not isinstance(name, str):
            return name if isinstance(name, File) else None
        spelled = name.lstrip(f"./{HOLE}{FROM_PARAMETER}")
        ending = posixpath.splitext(spelled)[0] if "/" in name else spelled.replace(".", "/")
        return next(map(File, modules_ending(self._runner.trial, ending, self._call.scope.module.path)), None)

    def classes(self, file_name: Value) -> Value:
        """The classes outside tests in the files of a name, which is given without its extension."""
        trial = self._runner.trial
        paths = trial.files(as_text(file_name))[:_MOST_MODULES]
        scopes = [self._runner.module_scope(path) for path in paths if not trial.consult(path).is_test]
        return [each for scope in scopes for each in scope.definitions() if isinstance(each, Type)]

    def named(self, dotted: Value) -> Value:
        """What `package.module.name` means; or a class by the file that is named after it."""
        if not isinstance(dotted, str):
            return dotted
        trial, here = self._runner.trial, self._call.scope.module.path
        symbol = symbol_named(trial, dotted, here) or class_named(trial, dotted, here)
        return self._classes.symbol(symbol) if symbol else None


def given(value: Value, model: Model) -> Value:
    """A value as a framework hands it over."""
    value = force(value)
    return replace(value, giver=value.giver or model.name) if isinstance(value, Object) else value


FUNCTIONS: dict[str, Callable[..., Value]] = {n: f for n, f in vars(Vocabulary).items() if not n.startswith("_")}
