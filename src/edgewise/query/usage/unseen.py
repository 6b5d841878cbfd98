"""What `impact` still imports from here."""

from edgewise.query.denials.blindspots import caveats
from edgewise.query.lookalikes import Lookalikes, is_optional
from edgewise.query.reader import Entry, Reader

__all__ = ["Lookalikes", "is_optional", "unseen_runners"]


def unseen_runners(reader: Reader, entry: Entry, *, has_users: bool) -> list[str]:
    return [] if has_users else caveats(reader, [entry.symbol.id])[entry.symbol.id]
