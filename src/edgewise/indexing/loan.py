"""For a repository that is indexed beside those it imports: what is at hand, and what is only looked at."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from edgewise.store.records import Extracted


class Loan(NamedTuple):
    """`facts` gives those of a file that was extracted before.

    The `borrowed` files may be targets, but are not bound, asked about or published. Each comes with what stands
    before its symbols' qualified names for a user of its package, such as `flask.`.
    """

    facts: Callable[[str], Extracted | None] = lambda _path: None
    borrowed: Mapping[str, str] = {}
