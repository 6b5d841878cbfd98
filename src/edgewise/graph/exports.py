"""A graph in other formats."""

from typing import TYPE_CHECKING, BinaryIO

from edgewise.graph.building import Building

if TYPE_CHECKING:
    from edgewise.query.reader import Reader


class Exports(Building):
    def export(self, format: str, output: BinaryIO) -> tuple[str, ...]:
        """Write the graph in a format. Returns the warnings."""
        from edgewise.export.jsonl import write_jsonl

        def question(reader: "Reader") -> tuple[str, ...]:
            write_jsonl(reader, output)
            return (*reader.warnings, *reader.gaps)

        return self._access.read(question, wait=True)
