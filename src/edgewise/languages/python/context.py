"""What the makers of one file's sites share."""

from collections.abc import Collection
from functools import cached_property

from edgewise.binding.sites import Site, SiteKind, Verdict
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python.callables import Callables, Holder
from edgewise.languages.python.declarations import PythonProject
from edgewise.languages.python.guesses import Guesses
from edgewise.languages.python.inference import Frame, Inference
from edgewise.languages.python.members import Members
from edgewise.languages.python.shapes import Body, Use
from edgewise.languages.python.untyped import Untyped, UntypedMembers

_HOPS = 2
_TENTATIVE = frozenset({"reference", "read", "write"})
_NAMING_A_MEMBER = frozenset({"call", "reference", "base", "type_ref", "inherits"})


class Analyses:
    """All that keeps its results from one file to the next."""

    def __init__(self, project: PythonProject) -> None:
        self.inference = Inference(project)
        self.members = Members(self.inference)
        self.guesses = Guesses(self.inference, self.members)
        self.callables = Callables(self.inference)
        self.untyped = UntypedMembers(self.inference)


class FileContext:
    """Most receivers are known to the `near` frame. The `far` one follows parameters, which is the costly step."""

    def __init__(self, analyses: Analyses, path: str, body: Body, imports: Collection[str]) -> None:
        self.analyses = analyses
        self.path = path
        self.body = body
        self.imports = imports
        self.in_sight = sorted({path, *imports})
        self.near = Frame(analyses.inference, path, body.terms, 0)
        self.far = Frame(analyses.inference, path, body.terms, _HOPS)
        self.holder = Holder(analyses.callables, self.near)
        self.tested = frozenset(body.tested)
        self.untyped = Untyped(analyses.untyped, self.near, self.tested)
        self._sources = {"": path}

    def site(self, use: Use, kind: SiteKind, verdict: Verdict) -> Site:
        source = self._sources.get(use.source) or self.source(use)
        return Site(kind, use.line, use.column, use.name, source, verdict, use.arguments, kind in _TENTATIVE)

    def source(self, use: Use) -> str:
        return self._sources.setdefault(use.source, f"{self.path}::{use.source}")

    @cached_property
    def members_used(self) -> dict[Ref, dict[str, None]]:
        """For each receiver's term, the attributes that the file reads on it."""
        used: dict[Ref, dict[str, None]] = {}
        for use in self.body.uses:
            if use.receiver > UNKNOWN_TERM and use.kind in _NAMING_A_MEMBER and use.name[:2] != "__":
                used.setdefault(use.receiver, {})[use.name] = None
        return used
