"""What binding makes of one file: its sites, each with layer 1's verdict."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from edgewise.syntax.facts import Parameter

SiteKind = Literal[
    "call", "reference", "read", "write", "type_ref", "import", "inherits", "implements", "overrides", "dispatch"
]
Outcome = Literal["resolved", "ambiguous", "external", "unresolved"]


class Arguments(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """What a call passes. `count` is of positional arguments, leaving out an explicit receiver and any spread."""

    count: int
    keywords: tuple[str, ...] = ()
    spread: bool = False

    def misfit(self, parameters: Sequence[Parameter]) -> str | None:
        """Why these arguments cannot be passed to those parameters, if that is certain."""
        positional = [p for p in parameters if p.passing in ("position", "either")]
        ways = {p.passing for p in parameters}
        if self.count > len(positional) and "rest" not in ways:
            return f"passes too many positional arguments: {self.count}, of at most {len(positional)}"
        filled = {p.name for p in positional[: self.count]}
        by_keyword = {p.name for p in parameters if p.passing in ("either", "keyword")}
        for keyword in self.keywords:
            if keyword in by_keyword and keyword in filled:
                return f"passes {keyword} twice"
            if keyword not in by_keyword and "keyword_rest" not in ways:
                return f"passes {keyword}=, which is not taken"
        given = filled | by_keyword.intersection(self.keywords)
        lacking = [p.name for p in parameters if not p.optional and p.name not in given and "rest" not in p.passing]
        return f"does not pass {', '.join(lacking)}" if lacking and not self.spread else None


class Verdict(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """What a binder finds at a site: its targets, the evidence for them, and the doubts that it met on the way.

    | outcome    | targets                                                                  |
    | resolved   | symbol ids that all hold: one, or one for each member of a union         |
    | ambiguous  | symbol ids that exclude each other, with `shares` that sum to at most 1  |
    | external   | the qualified name, if it is known                                       |
    | unresolved | none, or the dotted name as an import that nothing accounts for spells it |

    `capped` says that there were more candidates than are listed. Where a server agrees with layer 1, `least` is the
    confidence that the verdict had without it.
    """

    outcome: Outcome
    evidence: str
    targets: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    capped: bool = False
    least: float = 0.0
    doubts: int = 0

    @property
    def in_project(self) -> bool:
        return self.outcome in ("resolved", "ambiguous")

    def doubted(self, doubts: int) -> "Verdict":
        return replace(self, doubts=self.doubts | doubts) if doubts else self


class Site(Struct, array_like=True, gc=False, omit_defaults=True):
    """One place where the source names something.

    A `tentative` site gives edges only if a project target is found for it: `a.b` may be a reference to a method,
    or a plain read. `ask` is False where a server's go-to-definition cannot help. At a call, `virtual` says that an
    override of the target may run instead, and `receiver` is the id of the receiver's type, if it is known.
    `untyped_unless` is set where the receiver comes only from parameters and results without an annotation, and
    from the libraries that it lists: a server that reads annotations knows nothing of it unless it finds one of those.
    `ask_at` is the line and column to ask a server about, where that is not the name's.
    """

    kind: SiteKind
    line: int
    column: int
    name: str
    source: str
    verdict: Verdict
    arguments: Arguments | None = None
    tentative: bool = False
    ask: bool = True
    virtual: bool = False
    receiver: str | None = None
    untyped_unless: tuple[str, ...] | None = None
    ask_at: tuple[int, int] | None = None


class Bound(Struct, array_like=True):
    """One file, bound.

    `imports` lists the project files that a server reads in order to answer for this one; only direct ones are
    needed. `qualifier` goes before each symbol's qualified name, separator included (`shop.cart.`). `merged` maps a
    symbol that only declares another, as a C prototype does, to that other. `parents` moves a symbol under one
    that is not around it in the text. `shadows` pairs a method with one that it hides in a class of this file
    without an `overrides` edge to say so, as a mixin's does. `entries` are the symbols that a project file names
    as entry points. `docs` gives a symbol without a doc that of its declaration elsewhere.
    """

    sites: list[Site]
    imports: list[str] = []
    qualifier: str = ""
    merged: dict[str, str] = {}
    parents: dict[str, str] = {}
    shadows: list[tuple[str, str]] = []
    entries: list[str] = []
    docs: dict[str, str] = {}


def resolved(evidence: str, *targets: str) -> Verdict:
    return Verdict("resolved", evidence, targets)


def external(evidence: str, name: str | None = None) -> Verdict:
    return Verdict("external", evidence, (name,) if name else ())


def unresolved(evidence: str) -> Verdict:
    return Verdict("unresolved", evidence)


def unaccounted(name: str) -> Verdict:
    """For a name from an import that neither a file nor a known library explains. Not found is not external."""
    return Verdict("unresolved", "unknown-import", (name,) if name else ())


TOO_DEEP = unresolved("too-deep")

MOST_CANDIDATES = 6


def ranked(evidence: str, weights: dict[str, float], elsewhere: float = 0.0) -> Verdict:
    """The best candidates by weight. `elsewhere` is the weight of the target being none of them."""
    total = sum(sorted(weights.values())) + elsewhere
    if not weights or total <= 0:
        return unresolved(evidence)
    best = sorted(sorted(weights), key=weights.__getitem__, reverse=True)[:MOST_CANDIDATES]
    shares = tuple([int(weights[target] / total * 10_000) / 10_000 for target in best])
    return Verdict("ambiguous", evidence, tuple(best), shares, capped=len(weights) > len(best))
