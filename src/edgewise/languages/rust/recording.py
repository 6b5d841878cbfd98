"""Collects one file's sites, and turns what was found for a name into a verdict."""

import re

from tree_sitter import Node

from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess, likeness
from edgewise.binding.sites import Site, SiteKind, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.rust.declared import Types, Value, in_project, is_parameter
from edgewise.languages.rust.names import PRIMITIVES, Found, after
from edgewise.languages.rust.shapes import LIBRARY, Body, Handle
from edgewise.languages.rust.solving import Solver
from edgewise.languages.rust.terms import PATHS, Lines, parts, segments, word

# The outline names the standard methods that carry types. These are frequent too.
_COMMON = frozenset(
    "clear clone_from contains_key extend_from_slice finish kind push_str reserve reverse sort source swap "  # noqa: SIM905
    "truncate".split()
)


_IN_PRIMITIVE_MODULES = ("from_utf8", "consts", "Chars", "CharIndices", "FromStr", "Utf8Error")


class Recorder:
    """`shift` is added to a node's bytes, which differ from the file's inside a macro's arguments."""

    def __init__(self, types: Types, path: str, body: Body) -> None:
        self.types = types
        self.path = path
        self.body = body
        self.sites: dict[tuple[int, SiteKind, str], Site] = {}
        self.scope: Handle = (path, 0)
        self.source = path
        self.solver = Solver(types, self.scope)
        self.locals: dict[str, Value] = {}
        self.shift = 0
        self.in_macro_rule = False
        self._lines = Lines(body.code)

    def record_at(self, kind: SiteKind, offset: int, name: str, verdict: Verdict) -> Site:
        site = Site(kind, *self._lines.position(offset), name, self.source, verdict)
        # The server is silent in a macro's rule and in code that is not compiled, which would look like blindness.
        is_seen = not (self.in_macro_rule or self.types.unmet(self.scope))
        site.ask = is_seen and name not in ("Self", "self", "super", "crate")
        if self.in_macro_rule and verdict.outcome in ("resolved", "external"):
            site.verdict = Verdict(verdict.outcome, "macro-body", verdict.targets)
        # In a macro's rule, `_name` stands for `$name`, which names nothing yet.
        if name and self.body.code[offset : offset + 1] != b"$":
            self.sites[offset, kind, verdict.targets[0] if kind == "dispatch" else ""] = site
        return site

    def record(self, kind: SiteKind, node: Node, verdict: Verdict) -> Site:
        return self.record_at(kind, node.start_byte + self.shift, word(node), verdict)

    def record_found(self, kind: SiteKind, node: Node, found: Found | None) -> Site:
        """Calls also get a `dispatch` site for each definition that another configuration compiles."""
        if found and found.others and self._is_for_another_build(found):
            # This code is for another configuration, so the one that is assumed says nothing.
            own = {self.types.name_of(each): 1.0 for each in (found.target, *found.others) if in_project(each)}
            return self.record(kind, node, ranked("several-configurations", own, len(found.others) + 1 - len(own)))
        for other in found.others if found and kind == "call" else ():
            if in_project(other) and (verdict := self.verdict(Found(other, "other-configuration"))).targets:
                self.record("dispatch", node, verdict)
        return self.record(kind, node, self.verdict(found))

    def _is_for_another_build(self, found: Found) -> bool:
        """Code that only waits for a feature of which the definitions say nothing sees the usual one."""
        unmet = self.types.unmet(self.scope)
        stated = [
            self.types.item(each).condition for each in (found.target, *found.others) if not isinstance(each, str)
        ]
        features = re.findall(r'feature\s*=\s*("[^"]*")', unmet)
        unrelated = features and all(each and not any(feature in each for feature in features) for each in stated)
        return bool(unmet) and not unrelated

    def verdict(self, found: Found | None) -> Verdict:
        if found is None:
            outside = self.types.has_outside_glob(self.scope)
            return external("outside-glob") if outside else unresolved("undefined-name")
        target, evidence = found.target, found.evidence
        if in_project(target):
            return resolved(evidence, self.types.name_of(target))
        kept = evidence in ("builtin", "undeclared-crate", "outside-glob", "conditional-definition")
        return external(evidence if kept else "outside-import", self.types.name_of(target))

    def is_project_method(self, name: str) -> bool:
        posted = self.types.posted(f"method {name}")
        return bool(posted) and posted[0][0] != LIBRARY

    def guessed(self, name: str, receiver_name: str, count: int | None) -> Verdict:
        """For a receiver of unknown type. `count` is of a method call's arguments, and None for a path."""
        posted = self.types.posted(f"method {name}")
        folder, in_tests = self.path.rpartition("/")[0], "test" in self.source
        # Where one trait declares the method, that declaration stands for all its impls.
        declared = [each for each in self.types.posted(f"trait {name}") if in_project(each)]
        root = self.types.name_of(declared[0]) if len(declared) == 1 else None
        candidates = [
            Clues(
                target,
                type_name,
                nearness=3 if path == self.path else int(path.rpartition("/")[0] == folder),
                test_only=is_test and not in_tests,
                overrides=bool(root and in_impl),
                root=root if in_impl else None,
            )
            for path, (target, type_name, arity, is_test, in_impl) in posted
            if path != LIBRARY and count in (None, arity) and self.types.is_reachable(folder, path.rpartition("/")[0])
        ]
        if not candidates:
            return external("foreign-name")
        capped = len(candidates) > MOST_EXAMINED
        if capped:
            near = [each for each in candidates if each.nearness or likeness(receiver_name, each.type_name)]
            candidates = (near or candidates)[:MOST_EXAMINED]
        is_common = capped or name in _COMMON or posted[-1][0] == LIBRARY
        return guess(receiver_name, candidates, (0, 0) if is_common else None, capped=capped)

    def walk_modules(self, names: list[Node | None], space: str) -> tuple[Found | None, int]:
        """Follow a path while it leads through modules and enums. Gives what it reached, and the segments used."""
        types, head = self.types, word(names[0])
        found = types.first(self.scope, head) if len(names) > 1 else types.lookup(self.scope, head, space)
        for used in range(1, len(names)):
            if found is None or is_parameter(found.target) or found.target in PRIMITIVES:
                return found, used
            name, kind, last = word(names[used]), types.kind(found.target), used == len(names) - 1
            # The standard library has a module named after each primitive type, which does not hide the type.
            primitive = self.types.name_of(found.target).removeprefix("std::")
            if primitive in PRIMITIVES and not in_project(found.target) and not name.startswith(_IN_PRIMITIVE_MODULES):
                return found._replace(target=primitive), used
            # Of a path outside the project, only the spelling says where the modules end.
            if kind != "module" and (kind or (word(names[used - 1])[:1].isupper() and last)):
                return found, used
            found = after(found, types.member(found.target, name, space if last else "type"))
        return found, len(names)

    def type_sites(self, node: Node | None, kind: SiteKind = "type_ref") -> Site | None:
        """Record each name in a type. Gives the site of its outermost one, which is of the given kind."""
        if node is None or node.type in ("lifetime", "primitive_type"):
            return None
        if node.type not in PATHS:
            named = node.child_by_field_name("name") if node.type in ("type_binding", "const_parameter") else None
            named = node.child_by_field_name("trait") if node.type == "function_type" else named
            for child in parts(node):
                if child != named:
                    self.type_part(child, kind if node.type == "higher_ranked_trait_bound" else "type_ref")
            return None
        path = segments(node)
        for name, arguments in path:
            self.type_sites(name if name and name.type == "bracketed_type" else None)
            self.type_sites(arguments)
        names = [name for name, _ in path]
        if word(names[0]) in ("Self", "_") or (names[0] and names[0].type == "bracketed_type"):
            return None
        found, used = self.walk_modules(names, "type")
        return self.type_site(names[used - 1], found, kind) if found or names[-1].type != "identifier" else None  # type: ignore[union-attr]

    def type_site(self, name: Node | None, found: Found | None, kind: SiteKind = "type_ref") -> Site | None:
        if name is None or word(name) in PRIMITIVES or (found and is_parameter(found.target)):
            return None
        return self.record_found(kind, name, found)

    def type_part(self, node: Node, kind: SiteKind) -> None:
        """A part of a type. It may also be an expression, such as an array's length."""
        self.type_sites(node, kind)
