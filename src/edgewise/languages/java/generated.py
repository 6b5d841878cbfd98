"""The members that nobody writes: those of enums and records, and Lombok's.

An accessor stands for its field, and any other such member for its class.
"""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from edgewise.languages.java.nodes import dotted, parts
from edgewise.languages.java.shapes import (
    CONSTRUCTOR,
    FINAL,
    GENERATED,
    PARTIAL,
    PRIVATE,
    PUBLIC,
    READS,
    STATIC,
    VARARGS,
    WRITES,
    Field,
    Interface,
    Method,
    Shape,
    Variables,
)
from edgewise.syntax.parsing import text

Asked = dict[str, dict[str, str]]
"""Lombok's annotations on one declaration, each with its settings as they are written."""

_MADE = PUBLIC | GENERATED
_LOGGERS = {
    "Slf4j": "org.slf4j.Logger",
    "XSlf4j": "org.slf4j.ext.XLogger",
    "Log": "java.util.logging.Logger",
    "Log4j": "org.apache.log4j.Logger",
    "Log4j2": "org.apache.logging.log4j.Logger",
    "CommonsLog": "org.apache.commons.logging.Log",
    "JBossLog": "org.jboss.logging.Logger",
    "Flogger": "com.google.common.flogger.FluentLogger",
}


@dataclass
class Property:
    """A field, a record's component, or a parameter that a builder fills. `symbol` is an id without its path."""

    name: str
    written: str
    flags: int
    symbol: str
    asked: Asked = field(default_factory=dict)
    has_value: bool = False


@dataclass
class Recipe:
    """What a builder is made from: `@Builder`'s settings, the properties, and the type that `build()` gives."""

    settings: dict[str, str]
    properties: list[Property]
    result: str
    variables: Variables


def lombok_annotations(annotations: dict[str, Node], file: Interface) -> Asked:
    found = {}
    for name, node in annotations.items():
        written = dotted(node.child_by_field_name("name"))
        packages = file.imports.get(written.partition(".")[0]) or file.imports.get("*", [])
        if any(each.partition(".")[0] == "lombok" for each in (written, *packages)):
            found[name] = dict(map(_setting, parts(node.child_by_field_name("arguments"))))
    return found


def _setting(argument: Node) -> tuple[str, str]:
    if argument.type != "element_value_pair":
        return "value", text(argument).strip('"')
    return text(argument.child_by_field_name("key")), text(argument.child_by_field_name("value")).strip('"')


class Generator:
    """Adds to one class, after all that is written in it. `classes` takes its builders.

    `constructors` collects the properties that each generated constructor takes.
    """

    def __init__(self, class_id: str, name: str, classes: dict[str, Shape]) -> None:
        self.constructors: list[list[Property]] = []
        self._id = class_id
        self._symbol = class_id.partition("::")[2]
        self._name = name
        self._classes = classes
        self._shape = classes[class_id]
        self._own_type = _applied(name, self._shape.variables)

    def enum(self) -> None:
        _add(self._shape, "values", Method(_MADE | STATIC, (), f"{self._name}[]", (), self._symbol))
        _add(self._shape, "valueOf", Method(_MADE | STATIC, ("java.lang.String",), self._name, (), self._symbol))

    def record(self, components: list[Property]) -> None:
        for each in components:
            _add(self._shape, each.name, Method(_MADE | FINAL | READS, (), each.written, (), each.symbol))
        self._constructor(components, "")
        self._of_object(compares=True, prints=True)

    def _of_object(self, *, compares: bool, prints: bool) -> None:
        if compares:
            _add(self._shape, "equals", Method(_MADE, ("java.lang.Object",), "boolean", (), self._symbol))
            _add(self._shape, "hashCode", Method(_MADE, (), "int", (), self._symbol))
        if prints:
            _add(self._shape, "toString", Method(_MADE, (), "java.lang.String", (), self._symbol))

    def lombok(self, asked: Asked, properties: list[Property]) -> None:
        for each in properties:
            self._accessors(each, asked)
        for name in asked.keys() & _LOGGERS.keys():
            self._shape.fields.setdefault("log", Field(_LOGGERS[name], PRIVATE | STATIC | FINAL | GENERATED))
        if any("Delegate" in each.asked for each in properties):
            self._shape.flags |= PARTIAL
        is_data = "Data" in asked or "Value" in asked
        self._of_object(compares=is_data or "EqualsAndHashCode" in asked, prints=is_data or "ToString" in asked)
        settable = [each for each in properties if _is_settable(each, asked)]
        self._constructors(asked, settable)
        if "Builder" in asked:
            self.builder(self.recipe(asked["Builder"], settable))
        elif "SuperBuilder" in asked:
            self._super_builder(self.recipe(asked["SuperBuilder"], settable))

    def recipe(self, settings: dict[str, str], properties: list[Property]) -> Recipe:
        return Recipe(settings, properties, self._own_type, self._shape.variables)

    def _accessors(self, each: Property, of_class: Asked) -> None:
        static = each.flags & STATIC
        asked = each.asked if static else of_class | each.asked
        style = of_class.get("Accessors", {}) | each.asked.get("Accessors", {})
        name = _without_prefix(each.name, re.findall(r"\w+", style.get("prefix", "")))
        is_flag = each.written == "boolean"
        stem = _capitalized(re.sub(r"^is(?=[^a-z])", "", name) if is_flag else name)
        fluent = style.get("fluent") == "true"
        if _wants(asked, "Getter", "Data", "Value"):
            getter = name if fluent else f"is{stem}" if is_flag else f"get{stem}"
            _add(self._shape, getter, Method(_MADE | static | READS, (), each.written, (), each.symbol))
        # Whether setters chain may be set in `lombok.config`, and the result of one that does not is never used.
        changing = Method(_MADE | static | WRITES, (each.written,), self._own_type, (), each.symbol)
        if _wants(asked, "Setter", "Data") and not each.flags & FINAL:
            _add(self._shape, name if fluent else f"set{stem}", changing)
        if _wants(asked, "With", "Wither"):
            _add(self._shape, f"with{stem}", changing)

    def _constructors(self, asked: Asked, settable: list[Property]) -> None:
        required = [each for each in settable if not each.has_value and (each.flags & FINAL or "NonNull" in each.asked)]
        taken = {"NoArgsConstructor": [], "RequiredArgsConstructor": required, "AllArgsConstructor": settable}
        for name, properties in taken.items():
            if name in asked:
                self._constructor(properties, asked[name].get("staticName", ""))
        if CONSTRUCTOR in self._shape.methods:
            return
        if "Value" in asked or "Builder" in asked:
            self._constructor(settable, asked.get("Value", {}).get("staticConstructor", ""))
        elif "Data" in asked:
            self._constructor(required, asked["Data"].get("staticConstructor", ""))

    def _constructor(self, properties: list[Property], factory: str) -> None:
        types = tuple(each.written for each in properties)
        flags = _MADE | (properties[-1].flags & VARARGS if properties else 0)
        constructors = self._shape.methods.setdefault(CONSTRUCTOR, [])
        if all(each.parameters != types for each in constructors):
            constructors.append(Method(flags, types, "void", (), self._symbol))
            self.constructors.append(properties)
        if factory:
            made = Method(flags | STATIC, types, self._own_type, self._shape.variables, self._symbol)
            _add(self._shape, factory, made)

    def builder(self, recipe: Recipe) -> None:
        name = recipe.settings.get("builderClassName") or f"{_simple(recipe.result)}Builder"
        own_type = _applied(name, recipe.variables)
        self._fill(self._nested(name, recipe.variables), recipe, own_type, recipe.result)
        self._entries(recipe, own_type)

    def _super_builder(self, recipe: Recipe) -> None:
        """Its setters give `B`, the builder of the class that is built, and `build()` gives that class, `C`."""
        name, base = f"{self._name}Builder", "".join(self._shape.supers[:1]).partition("<")[0]
        builder = self._nested(name, (("C", self._name), ("B", name)))
        if base and base != "java.lang.Object":
            builder.supers = (f"{base}.{_simple(base)}Builder<C,B>",)
        self._fill(builder, recipe, "B", "C")
        self._nested(f"{name}Impl", ()).supers = (f"{name}<{self._name},{name}Impl>",)
        self._entries(Recipe(recipe.settings, [], self._name, ()), f"{name}Impl")

    def _nested(self, name: str, variables: Variables) -> Shape:
        """A builder's class may be begun by hand."""
        class_id = self._shape.nested.setdefault(name, f"{self._id}.{name}")
        made = Shape(f"{self._shape.name}.{name}", _MADE | STATIC, variables, outer=self._id)
        return self._classes.setdefault(class_id, made)

    def _fill(self, builder: Shape, recipe: Recipe, own_type: str, result: str) -> None:
        prefix = recipe.settings.get("setterPrefix", "")
        for each in recipe.properties:
            writes = WRITES if each.symbol != self._symbol else 0
            for name, parameters in _setters(each):
                is_prefixed = prefix and parameters
                setter = Method(_MADE | writes, parameters, own_type, (), each.symbol)
                _add(builder, prefix + _capitalized(name) if is_prefixed else name, setter)
        symbol = self._symbol if builder.flags & GENERATED else f"{self._symbol}.{builder.name.rpartition('.')[2]}"
        _add(builder, recipe.settings.get("buildMethodName", "build"), Method(_MADE, (), result, (), symbol))

    def _entries(self, recipe: Recipe, builder: str) -> None:
        start = Method(_MADE | STATIC, (), builder, recipe.variables, self._symbol)
        _add(self._shape, recipe.settings.get("builderMethodName", "builder"), start)
        if recipe.settings.get("toBuilder") == "true":
            _add(self._shape, "toBuilder", Method(_MADE, (), builder, (), self._symbol))


def _add(shape: Shape, name: str, method: Method) -> None:
    """Unless one with as many parameters is written."""
    methods = shape.methods.setdefault(name, [])
    if all(len(each.parameters) != len(method.parameters) for each in methods):
        methods.append(method)


def _wants(asked: Asked, own: str, *shorthands: str) -> bool:
    if own in asked:
        return not asked[own].get("value", "").endswith("NONE")
    return any(name in asked for name in shorthands)


def _is_settable(each: Property, of_class: Asked) -> bool:
    is_final = each.flags & FINAL or ("Value" in of_class and "NonFinal" not in each.asked)
    return not each.flags & STATIC and not (is_final and each.has_value and "Default" not in each.asked)


def _setters(each: Property) -> list[tuple[str, tuple[str, ...]]]:
    """A builder's methods for one property. A `@Singular` collection is also filled one element at a time."""
    if "Singular" not in each.asked:
        return [(each.name, (each.written,))]
    arguments = each.written.partition("<")[2][:-1]
    is_map = "Map" in each.written.partition("<")[0]
    singular = each.asked["Singular"].get("value") or _singular(each.name)
    # An empty type is unknown, and takes anything.
    one = ("", "") if is_map else (arguments.lstrip("+"),)
    return [(singular, one), (each.name, ("",)), (f"clear{_capitalized(each.name)}", ())]


def _singular(plural: str) -> str:
    for ending, instead in (("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("hes", "h"), ("ren", "")):
        if plural.endswith(ending):
            return plural.removesuffix(ending) + instead
    return plural.removesuffix("s")


def _without_prefix(name: str, prefixes: list[str]) -> str:
    for prefix in prefixes:
        rest = name.removeprefix(prefix)
        if rest != name and (rest[:1].isupper() or not prefix[-1].isalpha()):
            return rest[:1].lower() + rest[1:]
    return name


def _capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


def _simple(written: str) -> str:
    return _capitalized(written.partition("<")[0].rpartition(".")[2])


def _applied(name: str, variables: Variables) -> str:
    return f"{name}<{','.join(each for each, _ in variables)}>" if variables else name
