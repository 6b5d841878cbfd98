"""What calls pass, and what their targets take."""

from collections.abc import Iterable, Sequence

import msgspec

from edgewise.binding.sites import Arguments
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.usage.relations import Found, Position, position
from edgewise.syntax.facts import Parameter
from edgewise.wording import counted, first_few

Parameters = tuple[Parameter, ...]


def parameters_of(entry: Entry) -> Parameters | None:
    return None if entry.parameters is None else msgspec.json.decode(entry.parameters, type=Parameters)


def positional(parameters: Sequence[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters if parameter.passing in ("position", "either")]


def passed(reader: Reader, paths: Iterable[str], names: Iterable[str]) -> dict[Position, Arguments]:
    """The arguments of the calls of these names in these files."""
    rows = reader.rows(
        f"""SELECT path, line, "column", argument_count, keywords, spread FROM edge_rows
        WHERE argument_count IS NOT NULL AND {among("path", paths)} AND {among("name", names)}"""
    )
    return {row[:3]: Arguments(row[3], tuple(filter(None, row[4].split(","))), row[5]) for row in rows}


def keep_passing(
    reader: Reader, found: Found, with_arg: Sequence[str], without_arg: Sequence[str], *, keep_doubtful: bool
) -> None:
    """Keep the calls that pass some arguments and lack others, by keyword or, where it is known, by position."""
    for subject, edges in found.edges.items():
        arguments = passed(reader, (edge.path for edge in edges), (edge.name for edge in edges))
        runs = reader.entries_by("id", [subject, *reader.kept(Hierarchy).run_by(subject)])
        declared = next((each for each in map(parameters_of, runs) if each is not None), None)
        if declared is None:
            found.warnings.append(f"the parameters of {subject} are not known, so only keywords are looked at")
        elif not any(parameter.passing == "keyword_rest" for parameter in declared):
            strange = {*with_arg, *without_arg} - {parameter.name for parameter in declared}
            found.warnings += [f"{subject} has no parameter {name}" for name in sorted(strange)]
        kept, doubtful = [], []
        for edge in edges:
            call = arguments.get(position(edge), Arguments(0, spread=True))
            given = {*call.keywords, *positional(declared or ())[: call.count]}
            if given.intersection(without_arg) or not (given.issuperset(with_arg) or call.spread):
                continue
            if call.spread and (without_arg or not given.issuperset(with_arg)):
                doubtful.append(edge)
                if not keep_doubtful:
                    continue
            kept.append(edge)
        edges[:] = kept
        if doubtful:
            found.doubtful += 0 if keep_doubtful else len(doubtful)
            places = first_few([f"{edge.path}:{edge.line}" for edge in doubtful])
            found.warnings.append(f"cannot judge {counted(len(doubtful), 'call')} with spread arguments: {places}")
