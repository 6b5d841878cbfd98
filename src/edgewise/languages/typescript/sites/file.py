"""The file that is being bound, as all kinds of sites see it."""

from typing import NamedTuple

from edgewise.binding.doubts import Doubt
from edgewise.binding.namesakes import Surroundings
from edgewise.binding.project import TooDeepError
from edgewise.binding.sites import Site, SiteKind, Verdict, external, unaccounted, unresolved
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import guesses, names
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.targets import Target, target_of
from edgewise.languages.typescript.inference.values import BARE, Found, Instance, Place, Values
from edgewise.languages.typescript.paths import DECLARATION_FILES, MARKUP_FILES, folder_of, is_test_file
from edgewise.syntax.facts import path_of

_TENTATIVE = frozenset({"reference", "read", "write"})
_NOTHING_TO_ASK = frozenset({"local-value", "variable", "asset"})


class Named(NamedTuple):
    """What a plain name stands for."""

    found: Found | None
    target: Target
    evidence: str

    @property
    def beyond(self) -> Verdict | None:
        """The verdict for what no file of the project declares."""
        if self.target.kind == "outside":
            is_plain = self.evidence in ("scope", "import", "outside-type")
            return external("outside-import" if is_plain else self.evidence, self.target.name)
        if self.target.kind != "unaccounted":
            return None
        return unresolved(self.evidence) if self.evidence == "undefined-name" else unaccounted(self.target.name)


class File:
    """`imports` are the project's files that this one names."""

    def __init__(self, engine: Engine, path: str, body: t.Body) -> None:
        self.engine, self.path = engine, path
        self.terms = engine.begin_file(path, body)
        self.typed = engine.is_typed(path)
        self.called = {use.term for use in body.uses if use.kind == "call"}
        specifiers = dict.fromkeys(term.specifier for term in self.terms if type(term) is t.Import)
        self.imports = dict.fromkeys(filter(None, (engine.locate(folder_of(path), each).path for each in specifiers)))
        self._near = frozenset(self.imports)
        self._spellings = body.spellings
        self._taken: dict[Ref, dict[str, None]] = {}
        for use in body.uses:
            term = self.terms[use.term]
            if type(term) is t.Member:
                self._taken.setdefault(term.receiver, {})[term.name] = None
        self._names: dict[tuple[Ref, t.Space], Named] = {}
        self._guesses: dict[tuple[guesses.Receiver, str, guesses.Wanted, str], Verdict] = {}

    def place(self, ref: Ref) -> Place:
        return Place(self.path, ref)

    def source_of(self, use: t.Use) -> str:
        return f"{self.path}::{use.source}" if use.source else self.path

    def site(self, use: t.Use, kind: SiteKind, verdict: Verdict) -> Site:
        arguments = use.arguments if kind == "call" else None
        site = Site(kind, use.line, use.column, use.name, self.source_of(use), verdict, arguments, kind in _TENTATIVE)
        # The server does not read markup's files, and has nothing to add about a parameter or a file of data.
        is_in_markup = verdict.outcome == "resolved" and path_of(verdict.targets[0]).endswith(MARKUP_FILES)
        site.ask = not is_in_markup and verdict.evidence not in _NOTHING_TO_ASK and use.name != "super"
        return site

    def named(self, ref: Ref, space: t.Space) -> Named:
        known = self._names.get((ref, space))
        if known is None:
            found = names.named(self.engine, self.path, ref, space)
            target, evidence = target_of(self.engine, found), found.evidence if found else "missing-export"
            if found and evidence in ("global", "repeated-global", "automatic-import"):
                self.imports.update(dict.fromkeys(place.path for place in found.places))
            known = self._names[ref, space] = Named(found, target, "own-class" if evidence == "mapped" else evidence)
        return known

    def values(self, ref: Ref, *, far: bool = False) -> Values:
        """Following untyped parameters to their callers is the costly step, so it is taken only if `far`."""
        try:
            return self.engine.evaluate(self.path, ref, BARE[-1 if far and not self.typed else 0])
        except TooDeepError:
            return v.UNKNOWN

    def guess(self, use: t.Use, term: t.Member, receiver: Values, wanted: guesses.Wanted) -> Verdict:
        """Rank the project's members of a name, for a receiver that is unknown."""
        caller = self.source_of(use) if wanted != "field" else ""
        others = tuple(name for name in self._taken.get(term.receiver, ()) if name != term.name and term.receiver)
        clues = guesses.Receiver(self._name_of(term.receiver, receiver), others, is_from_library(receiver))
        key = clues, term.name, wanted, caller
        if key not in self._guesses:
            here = Surroundings(self.path, self._near, is_test_file(self.path), caller)
            self._guesses[key] = guesses.guessed(self.engine, here, clues, term.name, wanted)
        return self._guesses[key]

    def _name_of(self, ref: Ref, receiver: Values) -> str:
        known = (self.engine.shape(value).name for value in receiver.values if isinstance(value, Instance))
        term = self.terms[ref]
        return (
            next(known, "") or self._spellings.get(ref) or (term.name if isinstance(term, t.Member | t.Global) else "")
        )


def is_from_library(values: Values) -> bool:
    return bool(values.doubts & Doubt.LIBRARY_TYPE)


def is_declared_only(symbol: str) -> bool:
    return path_of(symbol).endswith(DECLARATION_FILES)
