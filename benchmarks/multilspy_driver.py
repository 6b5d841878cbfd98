"""Asks ty for definitions through multilspy, which has no adapter of its own for it. Prints CPU seconds a site.

python multilspy_driver.py TY ROOT SITES.json
"""

import asyncio
import contextlib
import json
import sys
import time
from pathlib import Path

from multilspy.language_server import LanguageServer
from multilspy.lsp_protocol_handler.server import ProcessLaunchInfo
from multilspy.multilspy_config import MultilspyConfig
from multilspy.multilspy_logger import MultilspyLogger


class Ty(LanguageServer):
    """multilspy's own class refuses to be made."""


async def main(program: str, root: str, sites: dict[str, list[list[int]]]) -> None:
    launch = ProcessLaunchInfo(cmd=[program, "server"], cwd=root)
    client = Ty(MultilspyConfig.from_dict({"code_language": "python"}), MultilspyLogger(), root, launch, "python")
    async with client.start_server():
        await client.server.start()
        uri, options = Path(root).as_uri(), {"untrustedWorkspace": True, "diagnosticMode": "off"}
        folders = [{"uri": uri, "name": "root"}]
        await client.server.send.initialize(
            {"rootUri": uri, "workspaceFolders": folders, "capabilities": {}, "initializationOptions": options}
        )
        client.server.notify.initialized({})
        started, found = time.process_time(), 0
        for path, places in sites.items():
            # Held open, or it would open and close the file for each request.
            with client.open_file(path) if places else contextlib.nullcontext():
                for line, column in places:
                    # It takes an empty answer for an error.
                    with contextlib.suppress(AssertionError):
                        found += bool(await client.request_definition(path, line - 1, column - 1))
        seconds = time.process_time() - started
        await client.server.shutdown()
        await client.server.stop()
    if not found:
        sys.exit("ty found nothing through multilspy")
    print(seconds / sum(map(len, sites.values())))


asyncio.run(main(sys.argv[1], sys.argv[2], json.loads(Path(sys.argv[3]).read_text())))
