"""The module tree, and what a name means in it.

A *target* is an item's handle, or a string: the path of something outside the project, a primitive type's name, or
`<T>` for a type parameter. Names live in three *spaces*: type, value and macro.
"""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from edgewise.binding.project import Project, remembered
from edgewise.languages.rust.conditions import holds
from edgewise.languages.rust.extraction import extract
from edgewise.languages.rust.shapes import LIBRARY, Body, Handle, Item
from edgewise.syntax.facts import Facts
from edgewise.workspace.cargo import Package, Packages
from edgewise.workspace.files import join, nearest_folder
from edgewise.workspace.source import Source

Target = Handle | str

INTEGERS = frozenset(f"{sign}{width}" for sign in "iu" for width in (8, 16, 32, 64, 128, "size"))
PRIMITIVES = INTEGERS | {"bool", "char", "str", "f32", "f64"}
_STANDARD = ("std", "core", "alloc")
_SPACES = {
    "type": frozenset({"module", "struct", "enum", "trait", "alias", "variant"}),
    "value": frozenset({"function", "constant", "struct", "variant"}),
    "macro": frozenset({"macro"}),
}
_LOOSE = Package()


class Found(NamedTuple):
    """`others` are the definitions that take the target's place under another `cfg`."""

    target: Target
    evidence: str
    public: bool = True
    others: tuple[Target, ...] = ()
    active: bool = True


# The imports that one query is following. Cycles end here and not in `remembered`, which would keep half an answer.
_Trail = dict[tuple[Handle, str], Found | None] | None


@cache
def library() -> Facts[list[Item], Body]:
    facts = extract(Source(LIBRARY, Path(__file__).with_name("library.rs").read_bytes()))
    names = {symbol.id: f"std::{symbol.qualified_name}" for symbol in facts.definitions[1:]}
    for item in facts.interface:
        item.id = names.get(item.id, "std")
    return facts


class Names:
    def __init__(self, project: Project[Packages, list[Item]]) -> None:
        self.project = project
        self._library = library()

    def item(self, handle: Handle) -> Item:
        path, index = handle
        return (self.project.interface(path) if path else self._library.interface)[index]

    def kind(self, target: Target) -> str:
        return "" if isinstance(target, str) else self.item(target).kind

    def name_of(self, target: Target) -> str:
        """A symbol's id, or the qualified name of what is outside the project."""
        return target if isinstance(target, str) else self.item(target).id

    def above(self, handle: Handle) -> Handle:
        return handle[0], self.item(handle).parent

    def around(self, scope: Handle) -> Iterator[tuple[Handle, Item]]:
        """A scope and those around it, up to its module."""
        while True:
            item = self.item(scope)
            yield scope, item
            if item.kind == "module":
                return
            scope = scope[0], item.parent

    @remembered()
    def posted(self, key: str) -> list[tuple[str, Any]]:
        """Each value under a key with its file, the library's last."""
        files = [*self.project.postings(key), (LIBRARY, cast(list[Any], self._library.postings.get(key, [])))]
        return [(path, value) for path, values in files for value in values]

    def package(self, path: str) -> Package:
        folder = nearest_folder(path, self.project.layout)
        return _LOOSE if folder is None else self.project.layout[folder]

    def is_active(self, handle: Handle) -> bool:
        condition = self.item(handle).condition
        return not condition or holds(condition, self.package(handle[0]))

    @remembered()
    def unmet(self, scope: Handle) -> str:
        """The conditions that leave an item, or something around it, out of the build."""
        modules = [each if each[1] else self.declaration_of(each[0]) for each in self.ancestry(scope)]
        inactive = [each for each in (*dict(self.around(scope)), *modules) if each and not self.is_active(each)]
        return ",".join(self.item(each).condition for each in inactive)

    @remembered()
    def is_reachable(self, folder: str, other: str) -> bool:
        """Whether code in one folder can name the types in another."""
        packages = self.project.layout
        reached = [nearest_folder(f"{folder}/", packages)]
        for each in reached:
            linked = packages[each].dependencies.values() if each is not None else ()
            reached += [place for place in linked if place is not None and place not in reached]
        return nearest_folder(f"{other}/", packages) in reached

    @remembered()
    def file_of(self, declaration: Handle) -> str | None:
        """The file that a `mod name;` loads."""
        path, item = declaration[0], self.item(declaration)
        inline: list[str] = []
        scope = self.above(declaration)
        while scope[1]:
            inline[:0] = [self.item(scope).name] if self.kind(scope) == "module" else []
            scope = self.above(scope)
        beside, below = posixpath.dirname(path), path.removesuffix(".rs")
        owns_folder = posixpath.basename(path) in ("mod.rs", "lib.rs", "main.rs") or (item.file and not inline)
        # A crate root or a file loaded by `#[path]` has its modules beside it, whatever it is called.
        for folder in (beside,) if owns_folder else (below, beside):
            for name in (item.file,) if item.file else (f"{item.name}.rs", f"{item.name}/mod.rs"):
                found = join(posixpath.join(folder, *inline), name)
                if found and found != path and self.project.exists(found):
                    return found
        return None

    @remembered()
    def declaration_of(self, path: str) -> Handle | None:
        """The `mod name;` that loads a file. None makes the file a crate's root."""
        if not path or path == self.package(path).library:
            return None
        folder, stem = posixpath.split(path.removesuffix(".rs"))
        for name in (stem, posixpath.basename(folder)) if stem == "mod" else (stem,):
            for declaration in self.posted(f"mod {name}"):
                if declaration[0] and self.file_of(declaration) == path:
                    return declaration
        return None

    @remembered(on_cycle=())
    def ancestry(self, scope: Handle) -> tuple[Handle, ...]:
        """The modules around a scope, from its own to the crate's root."""
        module = list(self.around(scope))[-1][0]
        outer = self.above(module) if module[1] else self.declaration_of(module[0])
        if outer is None:
            outer = self._likely_parent(module[0])
        elif not module[1]:
            outer = self.above(outer)
        return (module, *self.ancestry(outer)) if outer else (module,)

    def _likely_parent(self, path: str) -> Handle | None:
        """For a file among a library's that nothing in sight declares, as when a macro writes the `mod`."""
        root, folder = self.package(path).library, posixpath.dirname(path.removesuffix("/mod.rs"))
        top = posixpath.dirname(root)
        is_target = path in (root, f"{top}/main.rs", *self.package(path).targets) or path.startswith(f"{top}/bin/")
        if is_target or not top or not path.startswith(f"{top}/"):
            return None
        parents = (root,) if folder == top else (f"{folder}.rs", f"{folder}/mod.rs", root)
        return next(((each, 0) for each in parents if self.project.exists(each)), None)

    def qualifier(self, path: str) -> str:
        *inner, root = self.ancestry((path, 0))
        package = self.package(root[0])
        crate = package.name if root[0] == package.library or root[0].endswith("src/main.rs") else ""
        declared = [module if module[1] else self.declaration_of(module[0]) or module for module in reversed(inner)]
        return "::".join([crate or self.item(root).name, *(self.item(module).name for module in declared), ""])

    @remembered()
    def lookup(self, scope: Handle, name: str, space: str) -> Found | None:
        return self._lexical(scope, name, space, None)

    @remembered()
    def member(self, holder: Target, name: str, space: str) -> Found | None:
        """A name inside a module or an enum."""
        return self._member(holder, name, space, None)

    @remembered()
    def imported(self, use: Handle, space: str) -> Found | None:
        return self._import(use, space, {})

    def first(self, scope: Handle, name: str, trail: _Trail = None) -> Found | None:
        """The first of several segments. A word that nothing defines is taken for a crate that is not declared."""
        if name in ("self", "super", "crate"):
            modules = self.ancestry(scope)
            return Found(modules[{"self": 0, "super": min(1, len(modules) - 1), "crate": -1}[name]], "import")
        if not name:
            # From 2018 on, only a crate can follow; before, whatever the crate's root has.
            old = self.package(scope[0]).edition == "2015"
            return Found(self.ancestry(scope)[-1] if old else f"::{scope[0]}", "import")
        found = self.lookup(scope, name, "type") if trail is None else self._lexical(scope, name, "type", trail)
        return found or (Found(name, "undeclared-crate") if name[0].islower() else None)

    def _lexical(self, scope: Handle, name: str, space: str, trail: _Trail) -> Found | None:
        for handle, item in self.around(scope):
            if name in item.generics:
                return Found(f"<{name}>", "scope")
            if item.kind in ("module", "block") and (found := self._visible(handle, name, space, trail)):
                return found
        if space == "type":
            if name in PRIMITIVES:
                return Found(name, "builtin")
            if found := self._crate(scope[0], name):
                return found
            root = self.ancestry(scope)[-1]
            for index in self.item(root).names.get(name, ()):
                if self.item((root[0], index)).type.names[:1] in (("extern",), ("crate",)):
                    return self._follow((root[0], index), space, trail)
        found = self._own((LIBRARY, 0), name, space, trail)
        in_prelude = found and (not scope[0] or self.kind(found.target) != "module")
        return Found(found.target, "builtin") if found and in_prelude else None

    def _crate(self, path: str, name: str) -> Found | None:
        if name in _STANDARD:
            return Found((LIBRARY, 0), "import")
        package = self.package(path)
        folder = package.dependencies.get(name)
        root = self.project.layout[folder].library if folder is not None else package.library * (name == package.name)
        if root and self.project.exists(root):
            return Found((root, 0), "import")
        return Found(name, "import") if name in package.dependencies else None

    def _member(self, holder: Target, name: str, space: str, trail: _Trail) -> Found | None:
        if isinstance(holder, str):
            if holder.startswith("::"):
                return self._crate(holder[2:], name) or Found(name, "import")
            return Found(f"{holder}::{name}", "import")
        if name == "super":
            return self.first(holder, name)
        found = self._visible(holder, name, space, trail)
        if not holder[0]:
            return found or (
                None
                if name in self.item(holder).names and space != "macro"
                else Found(f"{self.item(holder).id}::{name}", "import")
            )
        if found is None and holder == self.ancestry(holder)[-1]:
            if space == "macro":
                exported = [each for each in self.posted(f"macro {name}") if self.item(each).spreads]
                found = self.choose([(e, Found(e, "import")) for e in exported if self.ancestry(e)[-1] == holder])
            elif name in _STANDARD:
                found = self._crate(holder[0], name)
        if found is None and space == "type" and name not in self.item(holder).names and name[:1].isupper():
            outside = [each for each in self._sources(holder, trail) if isinstance(each, str)]
            found = Found(f"{outside[0]}::{name}", "outside-glob") if outside else None
        return found

    def _sources(self, holder: Handle, trail: _Trail) -> list[Target]:
        return self.globbed(holder) if trail is None else self._globbed(holder, trail)

    def _visible(self, holder: Handle, name: str, space: str, trail: _Trail) -> Found | None:
        own = self._own(holder, name, space, trail)
        globs = self.item(holder).names.get("*")
        if (own and own.active) or not globs:
            return own
        candidates = [own] if own else []
        for source in self._sources(holder, trail):
            found = None if isinstance(source, str) else self._own(source, name, space, trail)
            if found and (found.public or source in self.ancestry(holder)):
                candidates.append(found._replace(evidence=_weaker(found.evidence, "star-import")))
                # A module's own name hides those that it takes by globs in turn.
                if found.active and not any(self.item((holder[0], index)).condition for index in globs):
                    break
        return _chosen(candidates)

    def _own(self, holder: Handle, name: str, space: str, trail: _Trail) -> Found | None:
        defined, imported = [], []
        for index in self.item(holder).names.get(name, ()):
            handle = holder[0], index
            item = self.item(handle)
            if item.kind == "use":
                if found := self._follow(handle, space, trail):
                    imported.append((handle, found._replace(public=item.public)))
            elif item.kind in _SPACES[space] and not (space == "value" and item.fields and "0" not in item.fields):
                if item.file is None:
                    defined.append((handle, Found(handle, "scope", item.public)))
                elif file := self.file_of(handle):
                    defined.append((handle, Found((file, 0), "scope", item.public)))
        # What comes from outside may be of any space, so it yields to a definition that is always there.
        return self.choose(defined if any(not self.item(each).condition for each, _ in defined) else defined + imported)

    def choose(self, candidates: Sequence[tuple[Handle, Found]]) -> Found | None:
        """Among the items of one name, the one that is compiled."""
        return _chosen([found if self.is_active(each) else found._replace(active=False) for each, found in candidates])

    def _follow(self, use: Handle, space: str, trail: _Trail) -> Found | None:
        return self.imported(use, space) if trail is None else self._import(use, space, trail)

    def _import(self, use: Handle, space: str, trail: dict[tuple[Handle, str], Found | None]) -> Found | None:
        if (use, space) in trail:
            return trail[use, space]
        trail[use, space] = found = None
        scope, (head, *rest) = self.above(use), self.item(use).type.names
        if head == "extern":
            found = (self._crate(use[0], rest[0]) or Found(rest[0], "import")) if space == "type" else None
        else:
            if self.package(use[0]).edition == "2015" and head not in ("self", "super", "crate", ""):
                found = self._member(self.ancestry(scope)[-1], head, "type" if rest else space, trail)
            if found is None and (rest or space == "type"):
                found = self.first(scope, head, trail)
                found = None if found and not rest and found.evidence == "undeclared-crate" else found
            elif found is None:
                found = self._lexical(scope, head, space, trail)
            for number, name in enumerate(rest, 1):
                found = found and after(
                    found, self._member(found.target, name, space if number == len(rest) else "type", trail)
                )
        trail[use, space] = found = found and found._replace(evidence=_weaker(found.evidence, "import"))
        return found

    @remembered()
    def globbed(self, holder: Handle) -> list[Target]:
        """The modules and enums whose names a scope takes by globs, directly or through further globs."""
        return self._globbed(holder, None)

    def _globbed(self, holder: Handle, trail: _Trail) -> list[Target]:
        sources: list[Target] = [holder]
        for source in sources:
            if isinstance(source, str):
                continue
            globs = [(source[0], index) for index in self.item(source).names.get("*", ())]
            for glob in sorted(globs, key=lambda each: not self.is_active(each)):
                if source == holder or self.item(glob).public or source in self.ancestry(holder):
                    found = self._follow(glob, "type", trail)
                    sources += [found.target] if found and found.target not in sources else []
        return sources[1:]

    @remembered()
    def has_outside_glob(self, scope: Handle) -> bool:
        holders = [handle for handle, item in self.around(scope) if "*" in item.names]
        return any(isinstance(source, str) or not source[0] for each in holders for source in self.globbed(each))

    @remembered(on_cycle=True)
    def sees(self, scope: Handle, trait: Handle) -> bool:
        """Whether a trait is imported or defined here, so that its methods can be called."""
        found = self.lookup(scope, self.item(trait).name, "type")
        if found and trait in (found.target, *found.others):
            return True
        for handle, _ in self.around(scope):
            for source in (handle, *self.globbed(handle)):
                for index in () if isinstance(source, str) else self.item(source).names.get("_", ()):
                    use = source[0], index
                    if self.kind(use) == "use" and (found := self.imported(use, "type")) and found.target == trait:
                        return True
        return False

    @remembered()
    def macro(self, scope: Handle, name: str) -> Found | None:
        """A macro that the text before a module leaves in scope, or that another crate exports."""
        modules, near, far = self.ancestry(scope), [], []
        for handle in self.posted(f"macro {name}"):
            homes = self.ancestry(handle)
            if homes[-1] != modules[-1]:
                crate = self.package(handle[0]).name
                if self.item(handle).spreads and (found := self._crate(scope[0], crate)) and found.target == homes[-1]:
                    far.append((handle, Found(handle, "macro-scope")))
            elif self.kind(self.above(handle)) == "module":
                for home in homes:
                    if home in modules:
                        near.append((modules.index(home), handle))
                    if home in modules or not self.item((not home[1] and self.declaration_of(home[0])) or home).spreads:
                        break
        nearest = [(handle, Found(handle, "macro-scope")) for distance, handle in near if distance == min(near)[0]]
        return self.choose(nearest or far)


def after(before: Found, found: Found | None) -> Found | None:
    """A path is as doubtful as its most doubtful segment."""
    return found and found._replace(evidence=_weaker(before.evidence, _weaker(found.evidence, "import")))


def _chosen(candidates: Sequence[Found]) -> Found | None:
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    best = min(candidates, key=lambda found: (not found.active, isinstance(found.target, str)))
    others = tuple(dict.fromkeys(found.target for found in candidates if found.target != best.target))
    differ = any(not isinstance(other, str) and other[0] for other in (best.target, *others))
    return best._replace(evidence="conditional-definition", others=others) if others and differ else best


def _weaker(one: str, other: str) -> str:
    return other if one in ("scope", "builtin", "import") else one
