"""The members of modules, classes and objects, and the marks that decorators and bases leave on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgewise.frameworks.rulebook import Match, Occasion, normalised
from edgewise.frameworks.trial import Runner
from edgewise.frameworks.values import (
    UNKNOWN,
    Closure,
    File,
    Invocation,
    Lazy,
    Method,
    Object,
    Outside,
    Scope,
    Type,
    Unknown,
    Value,
    force,
    is_known,
    key_of,
)
from edgewise.syntax import program as p
from edgewise.syntax.facts import Definition, path_of


class Classes:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._trial = runner.trial

    def symbol(self, identifier: str) -> Value:
        """The value of a symbol of the project."""
        path = path_of(identifier)
        if self._trial.sources.families.get(path) != self._trial.root.family:
            return UNKNOWN
        if identifier == path:
            return File(path)
        scope = self._runner.module_scope(path)
        definition = scope.module.by_id.get(identifier)
        if definition is None:
            return UNKNOWN
        scope.has(definition.name)
        places = [(definition.line, definition.column), *definition.also]
        if definition.parent != path and not any(place in scope.defined for place in places):
            holder = force(self.symbol(definition.parent or path))
            if isinstance(holder, Type):
                scope = self.body(holder)
                scope.has(definition.name)
            elif is_known(holder):
                return self.member(holder, definition.name)
        defined = [scope.defined[place] for place in places if place in scope.defined]
        names = (definition.name, f"export {definition.name}")
        return defined[-1] if defined else next(map(scope.get, filter(scope.has, names)), UNKNOWN)

    def id_of(self, definition: Closure | Type) -> str | None:
        return definition.scope.module.id_of(definition.node)

    def qualified_name(self, definition: Closure | Type) -> str:
        module = definition.scope.module
        symbol = module.symbol(definition.node)
        return normalised(module.bound.qualifier + symbol.qualified_name) if symbol else ""

    def body(self, of: Type) -> Scope:
        if of.body is None:
            of.body = of.scope.inner()
            of.body.owner = of.body.receiver = of
            of.body.thorough &= of.scope.module is self._trial.root
            if of.body.thorough:
                self._runner.value(p.Other(of.node.members), of.body)
            else:
                of.body.begin(of.node.plan, self._runner.value)
        return of.body

    def lineage(self, of: Type) -> list[Type | Outside]:
        """The class and its bases, each after all that derive from it."""
        if of.lineage is None:
            of.lineage = [of]
            order: list[Type | Outside] = []
            for base in (force(self._runner.value(each, of.scope)) for each in of.node.bases):
                if isinstance(base, Object) and base.types:
                    order += [each for made_of in base.types for each in self.lineage(made_of)]
                elif isinstance(base, (Type, Outside)):
                    order += self.lineage(base) if isinstance(base, Type) else [base]
                else:
                    order.append(Outside("?"))
            of.lineage = [of, *reversed(dict.fromkeys(each for each in reversed(order) if each is not of))]
            of.own_lineage = [each for each in of.lineage if isinstance(each, Type)]
        return of.lineage

    def own_classes(self, holder: Value) -> list[Type]:
        types = holder.types if isinstance(holder, Object) else (holder,) if isinstance(holder, Type) else ()
        if len(types) == 1 and types[0].own_lineage:
            return types[0].own_lineage
        return [each for of in types for each in self.lineage(of) if isinstance(each, Type)]

    def matches(self, occasion: Occasion, of: Type) -> Sequence[Match]:
        """The rules for the nearest class in a lineage that has any."""
        rules = self._trial.rules
        for each in self.lineage(of):
            is_own = isinstance(each, Type)
            if isinstance(each, Type) and each.node.name not in rules.names:
                continue
            name = self.qualified_name(each) if isinstance(each, Type) else each.name
            if found := rules.for_library(occasion, name, in_project=is_own):
                return found
        return []

    def instance(self, of: Type) -> Object:
        """Any instance of a class."""
        of.instance = of.instance or Object(key_of(of), types=(of,))
        return of.instance

    def marks(self, of: Closure | Type) -> list[Object]:
        if of.marks is None:
            of.marks = []
            for decorator in reversed(of.node.decorators):
                self._runner.decorate(of, decorator, of.scope)
            if isinstance(of, Type):
                call = Invocation(of.scope, of.node.place, of.node.name, of.scope.context, [of])
                for match in self.matches("base", of):
                    self._runner.fire([match], call, None)
        return of.marks

    def kinds(self, holder: Value) -> Iterator[tuple[str, Value]]:
        """Each kind of thing that a value is, with the receiver that the rules on that kind get."""
        if isinstance(holder, Object) and holder.kind:
            yield holder.kind, holder
        if isinstance(holder, (Closure, Method)):
            function = holder.function if isinstance(holder, Method) else holder
            yield from ((mark.kind, mark) for mark in self.marks(function))
        for of in self.own_classes(holder)[:1]:
            yield from ((mark.kind, holder) for mark in self.marks(of))

    def member(self, holder: Value, name: str) -> Value:
        holder = force(holder)
        if isinstance(holder, Outside):
            return Outside(f"{holder.name}.{name}")
        if isinstance(holder, dict):
            return holder.get(name, UNKNOWN)
        if isinstance(holder, File):
            return self._of_module(holder, name)
        if isinstance(holder, Object) and name in holder.fields:
            return holder.fields[name]
        if isinstance(holder, (Object, Type)):
            return self._of_class(holder, name)
        return holder if isinstance(holder, Unknown) else UNKNOWN

    def default(self, value: Value) -> Value:
        """What a module stands for where it is called or mounted."""
        if not isinstance(value, File):
            return value
        scope = self._runner.module_scope(value.path)
        return force(scope.get(p.DEFAULT_EXPORT)) if scope.has(p.DEFAULT_EXPORT) else value

    def _of_module(self, module: File, name: str) -> Value:
        scope = self._runner.module_scope(module.path)
        if scope.has(f"export {name}"):
            return scope.get(f"export {name}")
        exported = self.default(module)
        if not isinstance(exported, File) and is_known(found := force(self.member(exported, name))):
            return found
        return scope.get(name)

    def inherited(self, holder: Value, name: str, after: Type | None = None) -> Value:
        """A member as the nearest class has it, bound to the holder. With `after`, only classes beyond that count."""
        classes = self.own_classes(holder)
        for each in classes[classes.index(after) + 1 :] if after and after in classes else classes:
            body = each.body or self.body(each)
            if (name in body.variables or name in body.waiting) and body.has(name):
                return self._bound(force(body.variables[name]), holder)
            # A method may be declared beside its type, with a receiver.
            module = each.scope.module
            beside = name in module.member_names and module.by_id.get(f"{module.path}::{each.node.name}.{name}")
            if beside and not each.node.start[0] <= beside.line <= each.node.end[0]:
                return self._bound(self._defined_at(each.scope, beside), holder)
        return UNKNOWN

    def _defined_at(self, scope: Scope, definition: Definition) -> Value:
        scope.has(definition.name)
        return scope.defined.get((definition.line, definition.column), UNKNOWN)

    def _bound(self, found: Value, holder: Value) -> Value:
        if isinstance(found, Closure) and found.node.computed:
            line, column = found.node.place
            context = holder.identity if isinstance(holder, Object) else ""
            call = Invocation(replace(found.scope, origin=self._trial.origin), (line, column), found.node.name, context)
            return Lazy(lambda: self._runner.invoke(Method(found, holder), call))
        if isinstance(found, Object) and "owner" in found.fields:
            return replace(found, fields=found.fields | {"owner": self.own_classes(holder)[0]})
        return Method(found, holder) if isinstance(found, Closure) and found.node.receiver else found

    def _of_class(self, holder: Object | Type, name: str) -> Value:
        found = self.inherited(holder, name)
        is_only_declared = isinstance(found, Object) and (found.is_parameter or not (found.kind or found.giver))
        if isinstance(holder, Object) and (is_only_declared or not is_known(found)):
            self._prepare(holder, name)
            return holder.fields.get(name, found)
        return found

    def _prepare(self, holder: Object, name: str) -> None:
        """Run a method that gives an object a field, as a constructor or a test's set-up does."""
        for of in self.own_classes(holder):
            lines = of.scope.module.fields_given.get(name, ())
            inside = [line for line in lines if of.node.start[0] <= line <= of.node.end[0]]
            for method in self.body(of).definitions() if inside else ():
                gives = any(method.node.start[0] <= line <= method.node.end[0] for line in inside)
                if gives and isinstance(method, Closure) and method.node not in holder.prepared:
                    holder.prepared.add(method.node)
                    self._runner.run_alone(method, holder)
                    if name in holder.fields:
                        return
