"""Stopping a call that does not end, in the student's own kernel.

A second thread watches the call and raises an exception in it. That needs no signal, so it works on every
system, and the call runs at full speed. It cannot stop a single step of compiled code, such as `10 ** 10 ** 10`.
"""

import ast
import ctypes
import gc
import linecache
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

import psutil

from treebook.checking.calls import Stopped
from treebook.checking.parsing import nodes_in

# The grader's defaults for one call.
SECONDS, _WAITING_SECONDS, _MEMORY = 5, 30, 1 << 30
# A call that is in no `while` loop or deep recursion is probably only slow, and gets this many times as long.
_PATIENCE = 3
_DEEP, _TICK = 50, 0.05

# The student's own frames, innermost first, each with the number of the line that it is at.
_Stack = list[tuple[FrameType, int]]


def within_limits(call: Callable[[], Any], seconds: float, home: Mapping[str, Any]) -> Any:
    """Return `call()`, or raise Stopped. `home` is the globals of the student's code."""
    thread, done, stops, tracer = threading.get_ident(), threading.Event(), list[Stopped](), sys.gettrace()

    def watch() -> None:
        if stop := _wait_for_overrun(thread, done, seconds, home):
            stops.append(stop)
            interrupt = ctypes.py_object(_interrupt_for(home))
            while not done.wait(_TICK):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), interrupt)

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        try:
            watcher.start()
            result = call()
        finally:
            done.set()
            watcher.join()
    except BaseException as error:
        done.set()
        if not stops or isinstance(error, KeyboardInterrupt):
            raise
    if stops:
        sys.settrace(tracer)
        raise stops[0]
    return result


def _interrupt_for(home: Mapping[str, Any]) -> type[BaseException]:
    def raise_again(*_event: Any) -> Any:
        raise GeneratorExit

    class Interrupt(BaseException):
        def __init__(self) -> None:
            """Have a bare `except` of the student's fail as it begins. This runs in their thread."""
            for frame, _ in traceback.walk_stack(sys._getframe()):
                if frame.f_code is within_limits.__code__:
                    break
                if frame.f_globals is home:
                    frame.f_trace = raise_again
            sys.settrace(lambda *_event: None)

    return Interrupt


def _wait_for_overrun(
    thread: int, done: threading.Event, seconds: float, home: Mapping[str, Any]
) -> Stopped | None:
    began, cpu_began, memory, stacks = time.monotonic(), time.process_time(), 0, list[_Stack]()
    while not done.wait(_TICK):
        own = [(frame, line or 0) for frame, line in _frames_of(thread) if frame.f_globals is home]
        stacks = [*stacks[-20:], [place for place in own if place[0].f_code.co_name != "<module>"]]
        used, elapsed = psutil.Process().memory_info().rss, time.monotonic() - began
        memory = memory or used
        # A busy machine must not count against the call, and nor must a library's use of several cores.
        computed = min(elapsed, time.process_time() - cpu_began)
        is_overfull, is_idle = used - memory > _MEMORY, elapsed > seconds * _WAITING_SECONDS / SECONDS
        if not (is_overfull or is_idle or computed > seconds):
            continue
        kind, line = _repeated(stacks)
        if is_overfull or is_idle or kind in ("`while` loop", "recursion") or computed > _PATIENCE * seconds:
            when = "when it had filled 1 GB of memory" if is_overfull else f"after {elapsed:.0f} s"
            where = f", still in the {kind} at the line `{line}`" if line else ""
            return Stopped("TimeLimit", f"It was stopped {when}{where}.", line)
    return None


def _frames_of(thread: int) -> list[tuple[FrameType, int]]:
    """List a running thread's frames. In Python 3.11, a collection while one is read can free it meanwhile."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return list(traceback.walk_stack(sys._current_frames()[thread]))
    finally:
        if was_collecting:
            gc.enable()


def _repeated(stacks: list[_Stack]) -> tuple[str, str]:
    """Name the recursion, or else the innermost loop that none of these samples has left, and give its line."""
    if len(stacks[-1]) > _DEEP:
        frame, number = stacks[-1][_DEEP // 2]
        return "recursion", linecache.getline(frame.f_code.co_filename, number).strip()
    loops = [_loops_around(stack) for stack in stacks if stack]
    lasting = [loop for loop in (loops[-1] if loops else ()) if all(loop in others for others in loops)]
    for keyword in ("while", "for"):
        for frame, number, kind in lasting:
            if kind == keyword:
                return f"`{kind}` loop", linecache.getline(frame.f_code.co_filename, number).strip()
    return "", ""


def _loops_around(stack: _Stack) -> list[tuple[FrameType, int, str]]:
    return [
        (frame, node.lineno, type(node).__name__.lower())
        for frame, number in stack
        for node in reversed(nodes_in("".join(linecache.getlines(frame.f_code.co_filename))))
        if isinstance(node, ast.While | ast.For) and node.lineno <= number <= (node.end_lineno or 0)
    ]
