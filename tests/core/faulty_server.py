"""A language server that goes wrong in the way named by its first argument. The second is a folder for its notes."""

import os
import subprocess
import sys
import time
from pathlib import Path

# Noted before the slow imports, which on a busy machine outlast the wait for a handshake.
FAULT, NOTES = sys.argv[1], Path(sys.argv[2])
(NOTES / f"{os.getpid()}.started").touch()

from lsprotocol import types  # noqa: E402
from pygls.exceptions import JsonRpcInternalError  # noqa: E402
from pygls.lsp.server import LanguageServer  # noqa: E402

server = LanguageServer("faulty", "0")


def write_raw(data):
    os.write(1, data)
    time.sleep(600)


def at(uri, line, character):
    start = types.Position(line, character)
    return [types.Location(uri, types.Range(start, start))]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params):
    uri = params.text_document.uri
    (NOTES / "asked").touch()
    first_start = len(list(NOTES.glob("*.started"))) == 1
    if FAULT == "crash" or (FAULT == "crash-once" and first_start) or (FAULT == "poison" and "poison" in uri):
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)
    if FAULT == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        (NOTES / f"{child.pid}.child").touch()
        time.sleep(600)
    if FAULT == "slow":
        time.sleep(0.1)
    if FAULT == "not-json":
        write_raw(b"Content-Length: 5\r\n\r\nhello")
    if FAULT == "no-header":
        write_raw(b"Traceback (most recent call last):\r\n\r\n")
    if FAULT == "not-a-location":
        return [{"answer": 42}]
    if FAULT == "refuse":
        raise JsonRpcInternalError("not today")
    if FAULT == "nowhere":
        return at(uri, 9999, 9999) + at(uri, -1, -1)
    if FAULT == "wrong":
        return at(uri.rpartition("/")[0] + "/decoy.py", 0, 4)
    return None


if FAULT == "silent":
    time.sleep(600)
if FAULT == "stillborn":
    sys.exit("no licence for this machine")
server.start_io()
