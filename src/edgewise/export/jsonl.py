"""Every edge as one line of JSON."""

from typing import BinaryIO

import msgspec

from edgewise.query.reader import Reader


def write_jsonl(reader: Reader, stream: BinaryIO, least: float) -> None:
    encode = msgspec.json.Encoder().encode
    stream.writelines(encode(edge) + b"\n" for edge in reader.all_edges() if edge.confidence >= least)
