"""What other files may find of this one by name: its members, subclasses, calls and stored callables."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

from edgewise.binding.flow import MOST_CALLS
from edgewise.binding.terms import Excerpt, Ref
from edgewise.languages.python import shapes
from edgewise.languages.python import terms as t
from edgewise.languages.python.reader import Reader
from edgewise.languages.python.shapes import Calls, Member, Owner, PostedCall, Store, Stores, last_name, prefix_of
from edgewise.languages.python.values import COMMON_MEMBERS

MOST_CALLBACKS = 400
"""Calls that pass a definition by name are kept beyond `MOST_CALLS`, as they may fill a registry."""

_NO_NEWS = frozenset({t.Opaque, t.Constant, t.Operated})
_ARGUMENT_DEPTH = 6


def postings(reader: Reader, names: dict[str, Ref]) -> dict[str, object]:
    """`names` are the module's own."""
    members: dict[str, list[Owner]] = defaultdict(list)
    prefixes: dict[str, list[str]] = defaultdict(list)
    subclasses: dict[str, list[str]] = defaultdict(list)
    for name, ref in names.items():
        term = reader.table[ref]
        if type(term) is not t.Imported or term.name not in (name, ""):
            members[name].append(Owner("", "global"))
    for local, shape in reader.classes.items():
        for name, member in shape.members.items():
            members[name].append(Owner(local, member.role))
            if _may_be_method(reader, member) and (prefix := prefix_of(name)):
                prefixes[prefix].append(f"{local}.{name}")
        for name in _base_names(reader, local):
            subclasses[name].append(local)
    decorations = ((_spelling(reader, _outermost_callee(reader, call.callee)), call) for call in reader.decorations)
    return {
        **shapes.MEMBERS.entries(members),
        **shapes.PREFIXES.entries(prefixes),
        **shapes.SUBCLASSES.entries(subclasses),
        **shapes.MODULES.entries({reader.definitions.module.name: True}),
        **shapes.FILLED.entries(dict.fromkeys(_filled_names(reader), True)),
        **shapes.CALLS.entries(_grouped(reader, _calls_worth_following(reader))),
        **shapes.DECORATIONS.entries(_grouped(reader, decorations)),
        **shapes.STORES.entries(_stores(reader)),
    }


def _may_be_method(reader: Reader, member: Member) -> bool:
    """A field counts if it is given a function, or what one of the file's functions returns."""
    variable = reader.table[member.value]
    if type(variable) is not t.Variable:
        return member.role in ("method", "class", "static")
    value = reader.table[variable.value]
    function = _at_home(reader, value.callee if type(value) is t.Call else variable.value)
    return type(function) is t.Defined and not function.is_class


def _filled_names(reader: Reader) -> Iterator[str]:
    for store in reader.stores:
        place = reader.table[store.place]
        if store.inside and type(place) is t.Attribute and type(reader.table[place.holder]) is not t.Receiver:
            yield place.name


def _calls_worth_following(reader: Reader) -> Iterator[tuple[str, PostedCall]]:
    table = reader.table
    for name, call in reader.calls:
        has_news = any(type(table[each]) not in _NO_NEWS for each in (*call.positional, *call.keywords.values()))
        if has_news and _may_be_ours(reader, name, call.callee):
            for key in _callee_names(reader, name, call.callee):
                yield key, call


def _grouped(reader: Reader, calls: Iterable[tuple[str, PostedCall]]) -> dict[str, Calls]:
    """The calls under each name, with the terms that they need."""
    groups: dict[str, tuple[Excerpt[t.Term], list[PostedCall]]] = {}
    for name, call in calls:
        if name not in groups:
            groups[name] = t.excerpt(reader.table, _ARGUMENT_DEPTH), []
        excerpt, kept = groups[name]
        if len(kept) <= MOST_CALLS or (len(kept) < MOST_CALLBACKS and _passes_definition(reader, call)):
            posted = PostedCall(excerpt.take(call.callee), excerpt.take(call.positional), excerpt.take(call.keywords))
            if posted not in kept:
                kept.append(posted)
    return {name: Calls(excerpt.close(), kept) for name, (excerpt, kept) in groups.items()}


def _passes_definition(reader: Reader, call: PostedCall) -> bool:
    arguments = (*call.positional, *call.keywords.values())
    return any(type(_at_home(reader, argument)) in (t.Defined, t.Imported) for argument in arguments)


def _stores(reader: Reader) -> dict[str, Stores]:
    groups: dict[str, tuple[Excerpt[t.Term], dict[Store, None]]] = {}
    for store in reader.stores:
        if not _may_hold_callables(reader, store.value):
            continue
        place = _outermost_container(reader, store.place) if store.inside else store.place
        if name := _spelling(reader, place):
            if name not in groups:
                groups[name] = t.excerpt(reader.table, _ARGUMENT_DEPTH), {}
            excerpt, kept = groups[name]
            if len(kept) < MOST_CALLBACKS:
                kept[Store(excerpt.take(place), excerpt.take(store.value), store.inside)] = None
    return {name: Stores(excerpt.close(), list(kept)) for name, (excerpt, kept) in groups.items()}


def _may_hold_callables(reader: Reader, ref: Ref) -> bool:
    term = reader.table[t.plain(reader.table, ref)]
    return bool(term.value) if type(term) is t.Typed else type(term) not in _NO_NEWS


def _outermost_container(reader: Reader, ref: Ref) -> Ref:
    """`self.hooks` for `self.hooks[name]`, and for `self.hooks.setdefault(name, [])`."""
    table = reader.table
    for _ in range(4):
        ref = t.plain(table, ref)
        term = table[ref]
        if type(term) is t.Item:
            ref = term.holder
        elif type(term) is t.Call and type(method := table[term.callee]) is t.Attribute:
            ref = method.holder if method.name in ("get", "setdefault") else ref
    return ref


def _outermost_callee(reader: Reader, decorator: Ref) -> Ref:
    term = reader.table[decorator]
    return term.callee if type(term) is t.Call else decorator


def _may_be_ours(reader: Reader, name: str, callee: Ref) -> bool:
    """False for the calls that are plainly of built-ins or of the standard library."""
    term = reader.table[callee]
    if type(term) is t.Attribute:
        term = reader.table[term.holder]
        if name in COMMON_MEMBERS and type(term) not in (t.Receiver, t.Super):
            return False
    if type(term) is t.Global or type(term) is t.Unbound:
        bound = reader.module.state.get(term.name)
        if bound is None:
            return bool(reader.stars)
        term = reader.table[bound]
    if type(term) is t.Imported and not term.level:
        return term.module.partition(".")[0] not in sys.stdlib_module_names
    return True


def _callee_names(reader: Reader, name: str, callee: Ref) -> list[str]:
    """The names under which a call is posted. A constructor is known by its class."""
    term = reader.table[callee]
    if type(term) is t.Receiver:
        return [last_name(term.owner)]
    if name != "__init__" or type(term) is not t.Attribute:
        return [_spelling(reader, callee) or name]
    holder = reader.table[term.holder]
    if type(holder) is t.Super and type(owner := reader.table[holder.owner]) is t.Defined:
        return _base_names(reader, owner.local)
    spelled = _spelling(reader, holder.owner if type(holder) is t.Super else term.holder)
    return [spelled] if spelled else []


def _base_names(reader: Reader, local: str) -> list[str]:
    bases = reader.classes[local].bases if local in reader.classes else []
    return list(dict.fromkeys(filter(None, (_spelling(reader, base) for base in bases))))


def _at_home(reader: Reader, ref: Ref) -> t.Term:
    """The term itself, or what the module binds it to."""
    term = reader.table[ref]
    if type(term) is t.Global and term.name in reader.module.state:
        return reader.table[reader.module.state[term.name]]
    return term


def _spelling(reader: Reader, ref: Ref) -> str:
    """The name that a definition has at home, as far as this file shows it."""
    match term := _at_home(reader, ref):
        case t.Defined() | t.Variable():
            return last_name(term.local)
        case t.Imported() | t.Attribute() | t.Global() | t.Unbound() | t.Starred():
            return term.name
    return ""
