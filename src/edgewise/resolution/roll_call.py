"""Finds out which libraries a server cannot find, so that it is not asked about what comes from those."""

from collections.abc import Container

from edgewise.languages.base import RollCall
from edgewise.lsp.session import Document, Session


def document_of(roll_call: RollCall, wanted: Container[str] = ()) -> Document:
    """With the places of the libraries that are `wanted`."""
    places = [place for place, library in roll_call.libraries.items() if library in wanted]
    return Document(roll_call.path, roll_call.language, roll_call.text, places)


def absent_libraries(session: Session, roll_call: RollCall, wanted: Container[str], seconds: float) -> set[str]:
    replies = session.definitions([document_of(roll_call, wanted)], seconds)
    return {roll_call.libraries[reply.position] for reply in replies if reply.locations == []}
