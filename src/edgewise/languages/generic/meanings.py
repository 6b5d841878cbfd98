"""What a name or an expression turned out to mean."""

from typing import NamedTuple

from edgewise.languages.generic.shapes import Entry

# From the strongest evidence to the weakest. Those in one group are alike.
_STRENGTHS = (
    ("scope", "import", "own-class"),
    ("namespace", "open-import", "global-name", "class-hierarchy"),
    ("declared-type",),
    ("assignment-flow",),
    ("attribute-flow", "return-flow", "container-flow", "inferred-type"),
)
_WEAKNESS = {evidence: number for number, group in enumerate(_STRENGTHS) for evidence in group}


class Meaning(NamedTuple):
    """Definitions that exclude each other, or a bare container, or a name from `outside`.

    `capped` says that there are more definitions than these. `is_value` tells an instance from its type, and `element`
    is what a collection holds.
    """

    evidence: str
    entries: tuple[Entry, ...] = ()
    container: str | None = None
    outside: str | None = None
    capped: bool = False
    is_value: bool = False
    element: "Meaning | None" = None
    doubts: int = 0

    def after(self, earlier: "Meaning") -> "Meaning":
        """The same, reached by way of something else."""
        return self.through(earlier.evidence, earlier.doubts)

    def through(self, evidence: str, doubts: int = 0) -> "Meaning":
        """The weaker evidence stands."""
        is_weaker = _WEAKNESS.get(evidence, len(_STRENGTHS)) >= _WEAKNESS.get(self.evidence, len(_STRENGTHS))
        kept = evidence if is_weaker and self.outside is None and not evidence.startswith("outside") else self.evidence
        return self._replace(evidence=kept, doubts=self.doubts | doubts)

    def as_value(self, evidence: str) -> "Meaning":
        """An instance of this type."""
        if self.outside is None:
            return self.through(evidence)._replace(is_value=True)
        return self._replace(evidence=self.evidence if self.evidence == UNACCOUNTED else "outside-type", is_value=True)


UNACCOUNTED = "unknown-import"
FROM_LIBRARY = Meaning("outside-flow", outside="", is_value=True)
"""What a library handed back, which may be anything."""
