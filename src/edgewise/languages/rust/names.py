"""What a name means in a scope or a module. Names live in three *spaces*: type, value and macro."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from edgewise.binding.project import remembered
from edgewise.languages.rust.items import Items, Target, in_project
from edgewise.languages.rust.modules import Modules
from edgewise.languages.rust.shapes import LIBRARY, Handle, Item

Space = Literal["type", "value", "macro"]

INTEGERS = frozenset(f"{sign}{width}" for sign in "iu" for width in (8, 16, 32, 64, 128, "size"))
PRIMITIVES = INTEGERS | {"bool", "char", "str", "f32", "f64"}
STANDARD_CRATES = ("std", "core", "alloc")
_KINDS = {
    "type": frozenset({"module", "struct", "enum", "trait", "alias", "variant"}),
    "value": frozenset({"function", "constant", "struct", "variant"}),
    "macro": frozenset({"macro"}),
}
_IN_PRIMITIVE_MODULES = ("from_utf8", "consts", "Chars", "CharIndices", "FromStr", "Utf8Error")


class Found(NamedTuple):
    """`others` are the definitions that take the target's place under another `cfg`."""

    target: Target
    evidence: str
    public: bool = True
    others: tuple[Target, ...] = ()
    active: bool = True


# The imports that one query is following. Cycles end here and not in `remembered`, which would keep half an answer.
_Followed = dict[tuple[Handle, Space], Found | None]


class Names:
    def __init__(self, items: Items, modules: Modules) -> None:
        self.project = items.project
        self._items = items
        self._modules = modules

    @remembered()
    def lookup(self, scope: Handle, name: str, space: Space) -> Found | None:
        return self._lexical(scope, name, space, None)

    @remembered()
    def member(self, holder: Target, name: str, space: Space) -> Found | None:
        """A name inside a module or an enum."""
        return self._member(holder, name, space, None)

    @remembered()
    def imported(self, use: Handle, space: Space) -> Found | None:
        return self._import(use, space, {})

    def first(self, scope: Handle, name: str, followed: _Followed | None = None) -> Found | None:
        """The first of several segments. A word that nothing defines is taken for a crate that is not declared."""
        if name in ("self", "super", "crate"):
            modules = self._modules.ancestry(scope)
            return Found(modules[{"self": 0, "super": min(1, len(modules) - 1), "crate": -1}[name]], "import")
        if not name:
            # From 2018 on, only a crate can follow; before, whatever the crate's root has.
            is_old = self._modules.package(scope[0]).edition == "2015"
            return Found(self._modules.ancestry(scope)[-1] if is_old else f"::{scope[0]}", "import")
        found = self.lookup(scope, name, "type") if followed is None else self._lexical(scope, name, "type", followed)
        return found or (Found(name, "undeclared-crate") if name[0].islower() else None)

    def walk(self, scope: Handle, names: Sequence[str], space: Space) -> tuple[Found | None, int]:
        """Follow a path while it leads through modules. Gives what it reached, and the number of segments used."""
        found = self.first(scope, names[0]) if len(names) > 1 else self.lookup(scope, names[0], space)
        for used in range(1, len(names)):
            if found is None or is_parameter(found.target) or found.target in PRIMITIVES:
                return found, used
            name, kind, is_last = names[used], self._items.kind(found.target), used == len(names) - 1
            # The standard library has a module named after each primitive type, which does not hide the type.
            primitive = self._items.name_of(found.target).removeprefix("std::")
            if primitive in PRIMITIVES and not in_project(found.target) and not name.startswith(_IN_PRIMITIVE_MODULES):
                return found._replace(target=primitive), used
            # Of a path outside the project, only the spelling says where the modules end.
            if kind != "module" and (kind or (names[used - 1][:1].isupper() and is_last)):
                return found, used
            found = _after(found, self.member(found.target, name, space if is_last else "type"))
        return found, len(names)

    def _lexical(self, scope: Handle, name: str, space: Space, followed: _Followed | None) -> Found | None:
        for handle, item in self._items.around(scope):
            if name in item.generics:
                return Found(f"<{name}>", "scope")
            if item.kind in ("module", "block") and (found := self._visible(handle, name, space, followed)):
                return found
        if space == "type":
            if name in PRIMITIVES:
                return Found(name, "builtin")
            if found := self._crate(scope[0], name):
                return found
            for handle in self._items.named(self._modules.ancestry(scope)[-1], name):
                if self._items[handle].type.names[:1] in (("extern",), ("crate",)):
                    return self._follow(handle, space, followed)
        found = self._own((LIBRARY, 0), name, space, followed)
        in_prelude = found and (scope[0] == LIBRARY or self._items.kind(found.target) != "module")
        return Found(found.target, "builtin") if found and in_prelude else None

    def _crate(self, path: str, name: str) -> Found | None:
        if name in STANDARD_CRATES:
            return Found((LIBRARY, 0), "import")
        package = self._modules.package(path)
        folder = package.dependencies.get(name)
        meant = package if folder is None else self.project.layout[folder]
        if (folder is not None or name == package.name) and meant.library and self.project.exists(meant.library):
            return Found((meant.library, 0), "import")
        return Found(name, "import") if name in package.dependencies else None

    def _member(self, holder: Target, name: str, space: Space, followed: _Followed | None) -> Found | None:
        if isinstance(holder, str):
            if holder.startswith("::"):
                return self._crate(holder[2:], name) or Found(name, "import")
            return Found(f"{holder}::{name}", "import")
        if name == "super":
            return self.first(holder, name)
        if found := self._visible(holder, name, space, followed):
            return found
        is_in_other_space = bool(self._items.named(holder, name))
        if holder[0] == LIBRARY:
            # The outline is not complete.
            is_left_out = not is_in_other_space or space == "macro"
            return Found(f"{self._items[holder].id}::{name}", "import") if is_left_out else None
        if holder == self._modules.ancestry(holder)[-1] and (found := self._of_crate(holder, name, space)):
            return found
        if space == "type" and not is_in_other_space and name[:1].isupper():
            outside = [each for each in self._sources(holder, followed) if isinstance(each, str)]
            return Found(f"{outside[0]}::{name}", "outside-glob") if outside else None
        return None

    def _of_crate(self, root: Handle, name: str, space: Space) -> Found | None:
        """What a crate's root has without saying so: the exported macros, and the standard library."""
        if space != "macro":
            return self._crate(root[0], name) if name in STANDARD_CRATES else None
        exported = [each for each in self._items.listed(f"macro {name}") if self._items[each].spreads]
        own = [each for each in exported if self._modules.ancestry(each)[-1] == root]
        return self._compiled([(each, Found(each, "import")) for each in own])

    def _sources(self, holder: Handle, followed: _Followed | None) -> list[Target]:
        return self.globbed(holder) if followed is None else self._globbed(holder, followed)

    def _visible(self, holder: Handle, name: str, space: Space, followed: _Followed | None) -> Found | None:
        own = self._own(holder, name, space, followed)
        if own and own.active:
            return own
        globs = self._items.named(holder, "*")
        candidates = [own] if own else []
        for source in self._sources(holder, followed) if globs else ():
            found = None if isinstance(source, str) else self._own(source, name, space, followed)
            if found and (found.public or source in self._modules.ancestry(holder)):
                candidates.append(found._replace(evidence=_weaker(found.evidence, "star-import")))
                # A module's own name hides those that it takes by globs in turn.
                if found.active and not any(self._items[glob].condition for glob in globs):
                    break
        return _chosen(candidates)

    def _own(self, holder: Handle, name: str, space: Space, followed: _Followed | None) -> Found | None:
        defined, imported = [], []
        for handle in self._items.named(holder, name):
            item = self._items[handle]
            if item.kind == "use":
                if found := self._follow(handle, space, followed):
                    imported.append((handle, found._replace(public=item.public)))
            elif _is_in(item, space):
                if item.file is None:
                    defined.append((handle, Found(handle, "scope", item.public)))
                elif file := self._modules.file_of(handle):
                    defined.append((handle, Found((file, 0), "scope", item.public)))
        # What comes from outside may be of any space, so it yields to a definition that is always there.
        is_always_defined = any(not self._items[each].condition for each, _ in defined)
        return self._compiled(defined if is_always_defined else defined + imported)

    def _compiled(self, candidates: Sequence[tuple[Handle, Found]]) -> Found | None:
        """Among the items of one name, the one that is compiled."""
        is_active = self._modules.is_active
        return _chosen([found if is_active(each) else found._replace(active=False) for each, found in candidates])

    def _follow(self, use: Handle, space: Space, followed: _Followed | None) -> Found | None:
        return self.imported(use, space) if followed is None else self._import(use, space, followed)

    def _import(self, use: Handle, space: Space, followed: _Followed) -> Found | None:
        if (use, space) not in followed:
            followed[use, space] = None
            found = self._imported_path(use, space, followed)
            followed[use, space] = found and found._replace(evidence=_weaker(found.evidence, "import"))
        return followed[use, space]

    def _imported_path(self, use: Handle, space: Space, followed: _Followed) -> Found | None:
        scope, (head, *rest) = self._items.above(use), self._items[use].type.names
        if head == "extern":
            return (self._crate(use[0], rest[0]) or Found(rest[0], "import")) if space == "type" else None
        found = self._start_of_import(scope, head, "type" if rest else space, followed)
        if found and not rest and found.evidence == "undeclared-crate":
            return None
        for number, name in enumerate(rest, 1):
            inner_space = space if number == len(rest) else "type"
            found = found and _after(found, self._member(found.target, name, inner_space, followed))
        return found

    def _start_of_import(self, scope: Handle, name: str, space: Space, followed: _Followed) -> Found | None:
        starts_at_root = self._modules.package(scope[0]).edition == "2015" and name not in (
            "self",
            "super",
            "crate",
            "",
        )
        if starts_at_root and (found := self._member(self._modules.ancestry(scope)[-1], name, space, followed)):
            return found
        return self.first(scope, name, followed) if space == "type" else self._lexical(scope, name, space, followed)

    @remembered()
    def globbed(self, holder: Handle) -> list[Target]:
        """The modules and enums whose names a scope takes by globs, directly or through further globs."""
        return self._globbed(holder, None)

    def _globbed(self, holder: Handle, followed: _Followed | None) -> list[Target]:
        sources: list[Target] = [holder]
        seen: set[Target] = {holder}
        for source in sources:
            globs = [] if isinstance(source, str) else self._items.named(source, "*")
            for glob in sorted(globs, key=lambda each: not self._modules.is_active(each)):
                is_visible = source == holder or self._items[glob].public or source in self._modules.ancestry(holder)
                if is_visible and (found := self._follow(glob, "type", followed)) and found.target not in seen:
                    seen.add(found.target)
                    sources.append(found.target)
        return sources[1:]

    @remembered()
    def outside_globs(self, scope: Handle) -> list[str]:
        """The paths of the modules from outside the project that a scope takes all names of."""
        holders = [handle for handle, item in self._items.around(scope) if item.kind in ("module", "block")]
        sources = (source for holder in holders for source in self.globbed(holder))
        return [self._items.name_of(source) for source in sources if not in_project(source)]

    @remembered(on_cycle=True)
    def sees(self, scope: Handle, trait: Handle) -> bool:
        """Whether a trait is imported or defined here, so that its methods can be called."""
        found = self.lookup(scope, self._items[trait].name, "type")
        if found and trait in (found.target, *found.others):
            return True
        sources = [source for handle, _ in self._items.around(scope) for source in (handle, *self.globbed(handle))]
        renamed = [use for source in sources if not isinstance(source, str) for use in self._items.named(source, "_")]
        imported = (self.imported(use, "type") for use in renamed if self._items.kind(use) == "use")
        return any(found and found.target == trait for found in imported)

    @remembered()
    def macro(self, scope: Handle, name: str) -> Found | None:
        """A macro that the text before a module leaves in scope, or that another crate exports."""
        modules = self._modules.ancestry(scope)
        distances: dict[Handle, int] = {}
        exported = []
        for macro in self._items.listed(f"macro {name}"):
            root = self._modules.ancestry(macro)[-1]
            if root != modules[-1]:
                crate = self._crate(scope[0], self._modules.package(macro[0]).name)
                exported += [macro] if self._items[macro].spreads and crate and crate.target == root else []
            elif (reached := self._reach(macro, modules)) is not None:
                distances[macro] = modules.index(reached)
        nearest = [macro for macro, distance in distances.items() if distance == min(distances.values())]
        return self._compiled([(macro, Found(macro, "macro-scope")) for macro in nearest or exported])

    def _reach(self, macro: Handle, modules: Sequence[Handle]) -> Handle | None:
        """The first of some modules that a macro reaches, going up through `#[macro_use]`."""
        if self._items.kind(self._items.above(macro)) != "module":
            return None
        for home in self._modules.ancestry(macro):
            if home in modules:
                return home
            declaration = home if home[1] else self._modules.declaration_of(home[0])
            if declaration is None or not self._items[declaration].spreads:
                break
        return None


def is_parameter(target: Target) -> bool:
    return isinstance(target, str) and target[0] == "<"


def _is_in(item: Item, space: Space) -> bool:
    has_braces = bool(item.fields) and "0" not in item.fields
    return item.kind in _KINDS[space] and not (space == "value" and has_braces)


def _after(before: Found, found: Found | None) -> Found | None:
    """A path is as doubtful as its most doubtful segment."""
    return found and found._replace(evidence=_weaker(before.evidence, _weaker(found.evidence, "import")))


def _chosen(candidates: Sequence[Found]) -> Found | None:
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    best = min(candidates, key=lambda found: (not found.active, isinstance(found.target, str)))
    others = tuple(dict.fromkeys(found.target for found in candidates if found.target != best.target))
    is_choice = others and any(map(in_project, (best.target, *others)))
    return best._replace(evidence="conditional-definition", others=others) if is_choice else best


def _weaker(one: str, other: str) -> str:
    return other if one in ("scope", "builtin", "import") else one
