"""From a name to its declarations, through imports, re-exports and the global scope."""

from collections.abc import Iterable

from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import GLOBAL_OBJECTS, GLOBAL_PACKAGES, GLOBALS
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.barrels import exporters
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.library import library_global, models
from edgewise.languages.typescript.inference.values import LIBRARY, PLAIN, Found, Place, Setting, Value, merged
from edgewise.languages.typescript.paths import COMPONENT_FILES, PAGE_FILES, folder_of, stem_of
from edgewise.languages.typescript.terms import Space
from edgewise.workspace.files import nearest_folder

_DECLARATIONS = t.Function, t.Shape, t.Variable, t.Parameter, t.Alias, t.TypeParameter
_LOST = Found(evidence="missing-export")
_PLAIN_EVIDENCE = ("scope", "import")


def named(engine: Engine, path: str, ref: Ref, space: Space, setting: Setting = PLAIN) -> Found | None:
    """The declarations of a name. A member is followed only where it qualifies a type."""
    term = engine.term(path, ref)
    if isinstance(term, _DECLARATIONS):
        return Found((Place(path, ref, setting),)) if t.is_in_space(term, space) else None
    if isinstance(term, t.Import):
        return imported(engine, folder_of(path), term.specifier, term.name, space)
    if isinstance(term, t.Global):
        return _global(engine, path, term.name, space)
    if isinstance(term, t.Merged):
        return all_of(engine, path, term.declarations, space, setting)
    if isinstance(term, t.Narrowed):
        return named(engine, path, term.subject, space, setting)
    if isinstance(term, t.Member) and space != "value":
        outer = named(engine, path, term.receiver, "both", setting)
        return outer and _inside(engine, outer, term.name, space)
    if isinstance(term, t.Implicit):
        return _of_component(engine, Place(path, term.receiver), term.name) or _global(engine, path, term.name, space)
    return _listed(engine, path, term) if isinstance(term, t.Listed) else None


def all_of(engine: Engine, path: str, refs: Iterable[Ref], space: Space, setting: Setting = PLAIN) -> Found | None:
    return merged([named(engine, path, ref, space, setting) for ref in refs])


def modelled(engine: Engine, value: Value, space: Space) -> Found | None:
    """What `packages.txt` declares for a name that is imported from a library."""
    refs = models().get(value.name) if isinstance(value, v.Outside) else None
    return all_of(engine, LIBRARY, refs, space) if refs else None


def _inside(engine: Engine, outer: Found, name: str, space: Space) -> Found | None:
    """A name in a module, a namespace or an enum."""
    found = []
    for place in outer.places:
        term = engine.at(place)
        if isinstance(term, t.Shape) and name in term.statics:
            found.append(all_of(engine, place.path, term.statics[name], "both" if term.kind == "enum" else space))
        elif isinstance(term, t.Variable) and term.fixed and term.values:
            found += [_in_value(engine, value, name, space) for value in engine.force(place).values]
    found += [_in_value(engine, value, name, space) for value in outer.flow.values]
    inner = merged(found)
    return inner._replace(evidence=outer.evidence) if inner and inner.evidence in _PLAIN_EVIDENCE else inner


def _in_value(engine: Engine, value: Value, name: str, space: Space) -> Found | None:
    return exported(engine, value.path, name, space) if isinstance(value, v.Module) else engine.member(value, name)


@remembered(_LOST)
def imported(engine: Engine, folder: str, specifier: str, name: str, space: Space) -> Found:
    # As for the compiler, a module that is declared by name goes before any file.
    if not specifier.startswith(".") and (declared := _declared_module(engine, specifier, name, space)):
        return declared
    path, evidence = engine.locate(folder, specifier)
    if path is None:
        if evidence == "missing-module":
            return Found(evidence=evidence)
        dotted = specifier if name in (t.WHOLE, t.REQUIRED, "default") else f"{specifier}.{name}"
        return v.outside(dotted, evidence, evidence != "unknown-import")
    if name == t.WHOLE or (name == t.REQUIRED and not engine.entries(path, listings.EXPORT, t.REQUIRED)):
        return Found((), v.only(v.Module(path)), evidence)
    found = _assigned(engine, path, space) if name == t.REQUIRED else exported(engine, path, name, space)
    if found is None:
        return _LOST
    return found._replace(evidence=evidence) if found.evidence in _PLAIN_EVIDENCE else found


def _declared_module(engine: Engine, specifier: str, name: str, space: Space) -> Found | None:
    is_whole = name in (t.WHOLE, t.REQUIRED)
    for path, _ in engine.project.posted(listings.MODULE, specifier):
        module = Found(tuple(Place(path, ref) for ref in engine.entries(path, listings.MODULE.kind, specifier)))
        if found := _inside(engine, module, t.REQUIRED if is_whole else name, space):
            return found._replace(evidence="declared-module")
        if is_whole:
            return Found((), engine.force(module.places[0]), "declared-module")
    return None


def _assigned(engine: Engine, path: str, space: Space) -> Found | None:
    """The value of `module.exports` or `export =`."""
    for ref in engine.entries(path, listings.EXPORT, t.REQUIRED):
        return named(engine, path, ref, space) or named(engine, path, ref, "value")
    return None


@remembered()
def exported(engine: Engine, path: str, name: str, space: Space) -> Found | None:
    if found := _own_export(engine, path, name, space):
        return found
    if name == "default" and path.endswith(COMPONENT_FILES):
        return Found((), v.only(v.Module(path)))
    if found := _assigned_export(engine, path, name, space):
        return found
    if name == "default":
        return None
    for exporter in exporters(engine, name).get(path, ()):
        if found := _own_export(engine, exporter, name, space):
            return found
    return _behind_stars(engine, path, name, space)


def _own_export(engine: Engine, path: str, name: str, space: Space) -> Found | None:
    # A component's default export is the file, whatever its script exports as its options.
    refs = engine.entries(path, listings.EXPORT, name)
    if not refs or (name == "default" and path.endswith(COMPONENT_FILES)):
        return None
    found = all_of(engine, path, refs, space)
    if not found and space == "type" and not engine.is_typed(path):
        return all_of(engine, path, refs, "value")
    return found


def _assigned_export(engine: Engine, path: str, name: str, space: Space) -> Found | None:
    whole = _assigned(engine, path, "both")
    if whole is None:
        return None
    found = _inside(engine, whole, name, space) if space != "value" else None
    if found is None:
        values = engine.evaluate(path, engine.entries(path, listings.EXPORT, t.REQUIRED)[0], PLAIN).values
        found = merged([engine.member(value, name) for value in values])
    return _assigned(engine, path, space) if name == "default" and not (found and found.places) else found


def _behind_stars(engine: Engine, path: str, name: str, space: Space) -> Found | None:
    beyond = None
    for specifier in engine.stars(path):
        source, evidence = engine.locate(folder_of(path), specifier)
        found = exported(engine, source, name, space) if source else None
        if found and (found.places or found.evidence not in ("outside-star", "unknown-import")):
            return found
        if evidence == "outside-import":
            found = v.outside(f"{specifier}.{name}", "outside-star")
        elif evidence == "unknown-import":
            found = v.outside(f"{specifier}.{name}", evidence, accounted=False)
        beyond = beyond or found
    return beyond


def _of_component(engine: Engine, component: Place, name: str) -> Found | None:
    findings = (engine.member(value, name) for value in engine.force(component).values)
    found = merged(each for each in findings if each and each.places and each.places[0].path != LIBRARY)
    return found and found._replace(evidence=found.evidence if found.evidence == "mapped" else "own-class")


def _listed(engine: Engine, path: str, term: t.Listed) -> Found | None:
    places = engine.listed(listings.TEMPLATE if term.listing == "template" else listings.TAG, term.name)
    home = nearest_folder(path, engine.project.layout.packages)
    places = [each for each in places if nearest_folder(each.path, engine.project.layout.packages) == home] or places
    if not places:
        return None
    if term.listing == "template":
        return Found((), v.joined(map(engine.force, places)))
    found = named(engine, places[0].path, places[0].ref, "value")
    return found and found._replace(evidence="registered-tag" if len(places) == 1 else "repeated-global")


@remembered()
def added_to_global_object(engine: Engine, name: str) -> Found | None:
    """What `window.name` is, unless the platform has it. Any script may have put it there."""
    if name in GLOBALS or name in GLOBAL_PACKAGES or library_global(name) or not name.isidentifier():
        return None
    found = _global(engine, "", name, "value")
    if found.places:
        return found
    adding = (path for path, role in engine.project.posted(listings.ROLES, name) if role & listings.ADDED)
    owners = (v.Instance(path, ref) for path in adding for ref in engine.entries(path, listings.OWNER, name))
    assigned = [engine.member(owner, name) for owner in owners if engine.shape(owner).name in GLOBAL_OBJECTS]
    if len(assigned) > 1:
        return Found(evidence="unknown-receiver")
    if added := merged(assigned):
        return added._replace(step=v.INFERRED)
    return v.outside("", "unknown-import", accounted=False)


def _global(engine: Engine, path: str, name: str, space: Space) -> Found:
    if path == LIBRARY:
        return _global_among(engine, (), name, space)
    paths = [each for each, _ in engine.project.posted(listings.GLOBAL, name)]
    # What a page declares is its own, unless no script has the name.
    paths = [each for each in paths if not each.endswith(PAGE_FILES)] or paths
    if len(paths) > 1:
        configs = engine.project.layout.configs
        home = nearest_folder(path, configs)
        paths = [each for each in paths if nearest_folder(each, configs) == home] or paths
    folders = () if paths else engine.modules.automatic_folders(path)
    found = _automatic(engine, folders, name, space) if folders else None
    return found or _global_among(engine, tuple(paths), name, space)


@remembered(_LOST)
def _global_among(engine: Engine, paths: tuple[str, ...], name: str, space: Space) -> Found:
    if known := all_of(engine, LIBRARY, library_global(name), space):
        return known._replace(evidence="builtin")
    own = [all_of(engine, path, engine.entries(path, listings.GLOBAL.kind, name), space) for path in paths]
    if found := merged(own):
        return found._replace(evidence="global" if len(own) - own.count(None) == 1 else "repeated-global")
    if name in GLOBAL_PACKAGES:
        return v.outside(GLOBAL_PACKAGES[name], "outside-import")
    return v.outside(name, "builtin") if name in GLOBALS else v.outside(name, "undefined-name", accounted=False)


@remembered()
def _automatic(engine: Engine, folders: tuple[str, ...], name: str, space: Space) -> Found | None:
    """What a build tool imports by itself: the exports of the files in some folders, and Vue's and Pinia's own."""
    offering = (path for path, role in engine.project.posted(listings.ROLES, name) if role & listings.OFFERED)
    exports = [(path, name) for path in offering if folder_of(stem_of(path)) in folders or folder_of(path) in folders]
    if named_so := engine.modules.first(f"{folder}/{name}" for folder in folders):
        exports.append((named_so, "default"))
    for path, export in exports:
        if found := exported(engine, path, export, space):
            return found._replace(evidence="automatic-import")
    dotted = next((each for package in ("vue", "pinia") if (each := f"{package}.{name}") in models()), None)
    return v.outside(dotted, "outside-import") if dotted else None
