"""Calls into the C core, and the choice of its back end."""

import itertools
import os
from collections.abc import Callable
from typing import Any

from accumulators._native._core import ffi, lib
from accumulators.errors import DecodeError

__all__ = ["Buffer", "call", "choose_kernel", "count", "ffi", "kernel", "kernels", "lib", "rows"]

Buffer = bytes | bytearray | memoryview

_FAILURES: dict[int, tuple[type[Exception], str]] = {
    lib.ACC_ERR_RANGE: (ValueError, "a value is out of range for this operation"),
    lib.ACC_ERR_MEMORY: (MemoryError, "the C core ran out of memory"),
    lib.ACC_ERR_ENCODING: (DecodeError, "the bytes are not a compressed BLS12-381 point"),
    lib.ACC_ERR_CURVE: (DecodeError, "a point is not on the curve"),
    lib.ACC_ERR_SUBGROUP: (DecodeError, "a point is outside the group of prime order"),
    lib.ACC_ERR_CANCELLED: (InterruptedError, "the call was cancelled"),
}


def call(function: Callable[..., int | None], *arguments: Any) -> None:
    """Calls a C function, with the GIL released, and raises what its status means."""
    status = function(
        *[ffi.from_buffer(a) if isinstance(a, bytearray | memoryview) else a for a in arguments]
    )
    if status:
        error, message = _FAILURES[status]
        raise error(message)


def count(data: Buffer, width: int, expected: int | None = None) -> int:
    """How many values of `width` bytes a buffer holds."""
    found, excess = divmod(len(data), width)
    if excess or expected not in (None, found):
        wanted = "a whole number of" if expected is None else expected
        raise ValueError(f"{len(data)} bytes are not {wanted} values of {width} bytes")
    return found


def rows(data: Buffer, width: int, start: int, stop: int) -> memoryview:
    """Values `start` to `stop` of a buffer, without a copy."""
    return memoryview(data)[start * width : stop * width]


def kernels() -> list[str]:
    """The back ends that this processor runs, fastest first."""
    names = itertools.takewhile(bool, map(lib.acc_kernel_available, itertools.count()))
    return [ffi.string(name).decode() for name in names]


def kernel() -> str:
    """The back end in use: "ifma", "portable", or "emulated" in tests."""
    return str(ffi.string(lib.acc_kernel_name()).decode())


def choose_kernel(name: str) -> None:
    if lib.acc_kernel_choose(os.fsencode(name)):
        raise ValueError(
            f"ACCUMULATORS_KERNEL is {name!r}, but this machine runs only {', '.join(kernels())}"
        )


if _requested := os.environ.get("ACCUMULATORS_KERNEL", "").strip().lower():
    choose_kernel(_requested)
