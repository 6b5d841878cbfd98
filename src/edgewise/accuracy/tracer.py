"""Records what a project's code calls. It is copied to a `sitecustomize.py`, so each Python of a command loads it.

That Python may not have edgewise, so this imports only the standard library. Each call is appended to the log when it
is first seen, which keeps it if the process forks, is killed or leaves by `os._exit`.
"""

from __future__ import annotations

import os
import sys
from opcode import opname
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ROOT_VARIABLE = "EDGEWISE_TRACE_ROOT"
LOG_VARIABLE = "EDGEWISE_TRACE_LOG"
# The file of the test that is running. It is in the environment, so that the processes which a test starts know it.
_TEST_VARIABLE = "EDGEWISE_TRACE_TEST"

_RESUMABLE = 0x20 | 0x80 | 0x200  # The code flags of generators, coroutines and asynchronous generators.
_TURNS_TO_A_TEST = frozenset({"runtestprotocol", "_handleModuleFixture"})


def _start(root: str, log: str) -> None:
    # Bound now, as the tests that run later may replace them.
    open_file, write, close, is_absolute, absolute = os.open, os.write, os.close, os.path.isabs, os.path.abspath
    real = os.path.realpath
    files: dict[str, str] = {}
    codes: dict[int, CodeType] = {}  # Kept alive, so that their ids stay theirs.
    seen: set[object] = set()
    environment, test = os.environ, os.environ.get(_TEST_VARIABLE, "")

    def real_path(file: str) -> str:
        if file not in files:
            files[file] = "" if file.startswith("<") else real(file if is_absolute(file) else absolute(file))
        return files[file]

    def record(caller: FrameType, callee: tuple[str, str, int, str]) -> None:
        code, offset = caller.f_code, caller.f_lasti
        codes[id(code)] = code
        while offset > 0 and opname[code.co_code[offset]] == "CACHE":
            offset -= 2
        span = list(code.co_positions())[offset // 2]
        append("call", real_path(code.co_filename), opname[code.co_code[offset]], span, *callee)

    def append(*line: object) -> None:
        descriptor = open_file(log, os.O_WRONLY | os.O_APPEND)
        write(descriptor, f"{line!a}\n".encode())
        close(descriptor)

    def place(code: CodeType) -> tuple[str, int, str]:
        codes[id(code)] = code
        return real_path(code.co_filename), code.co_firstlineno, code.co_name

    def follow_runner(frame: FrameType) -> None:
        """Note the test that pytest or unittest turns to. What runs before the first one runs for none."""
        nonlocal test
        local, module = frame.f_locals, frame.f_globals.get("__name__")
        if module == "_pytest.runner":
            file = str(local["item"].path)
        elif module == "unittest.suite":
            file = getattr(sys.modules.get(type(local["test"]).__module__), "__file__", None) or ""
        else:
            return
        test = environment[_TEST_VARIABLE] = real_path(file) if file else ""

    def entered(frame: FrameType) -> None:
        code, caller = frame.f_code, frame.f_back
        if code.co_name in _TURNS_TO_A_TEST:
            follow_runner(frame)
        key = id(code), id(caller and caller.f_code), test
        if key in seen or not real_path(code.co_filename).startswith(root):
            return
        seen.add(key)
        # A generator or a coroutine is entered by what consumes it, which is not what called it.
        is_called = caller is not None and not code.co_flags & _RESUMABLE
        origin = place(caller.f_code) if caller else None
        append("ran", place(code), origin if is_called else None, test)

    def observe(frame: FrameType, event: str, argument: Any) -> None:
        caller = frame.f_back if event == "call" else frame if event == "c_call" else None
        if caller is None or not real_path(caller.f_code.co_filename).startswith(root):
            return
        code, made = frame.f_code, None
        if event == "call" and code.co_name in ("__init__", "__new__") and code.co_argcount:
            first = frame.f_locals.get(code.co_varnames[0])
            made = first if code.co_name == "__new__" and isinstance(first, type) else type(first)
        key = id(caller.f_code), caller.f_lasti, id(code) if event == "call" else argument.__qualname__, id(made)
        if key in seen:
            return
        seen.add(key)
        codes[id(code)] = code
        if event == "c_call":
            module = argument.__module__
            record(
                caller, ("function", "", 0, f"{module}.{argument.__qualname__}" if module else argument.__qualname__)
            )
            return
        sort = "resumable" if code.co_flags & _RESUMABLE else "constructor" if made else "function"
        name = f"{frame.f_globals.get('__name__')}:{code.co_qualname}"
        record(caller, (sort, real_path(code.co_filename), code.co_firstlineno, name))
        if made:
            file = getattr(sys.modules.get(made.__module__), "__file__", None) or "<unknown>"
            record(caller, ("class", real_path(file), 0, f"{made.__module__}:{made.__qualname__}"))

    def profile(frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" or event == "c_call":
            try:
                if event == "call":
                    entered(frame)
                observe(frame, event, argument)
            except Exception:  # Whatever the program does, such as to exhaust the stack, it must not fail by us.
                pass

    import threading

    threading.setprofile(profile)
    sys.setprofile(profile)


def _load_hidden_customization() -> None:
    """Give the place of this module back to any other of its name."""
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    _load_hidden_customization()
    if hasattr(CodeType, "co_positions") and LOG_VARIABLE in os.environ:
        _start(os.path.join(os.environ[ROOT_VARIABLE], ""), os.environ[LOG_VARIABLE])
