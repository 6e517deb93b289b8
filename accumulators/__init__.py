"""Cryptographic accumulators: short digests of sets, with short proofs of membership."""

from accumulators import elements, testing
from accumulators._native.kernels import kernel
from accumulators._native.parallel import thread_count, threads
from accumulators.accumulator import Accumulator
from accumulators.errors import (
    AccumulatorError,
    AlreadyMemberError,
    CapacityError,
    DecodeError,
    IssueError,
    NotMemberError,
    RevokedError,
    UnsupportedError,
    UpdateError,
)
from accumulators.schemes import bilinear, rsa
from accumulators.schemes.base import Scheme
from accumulators.schemes.update import Update
from accumulators.schemes.values import Witnesses
from accumulators.serialization import dumps, loads

__all__ = [
    "Accumulator",
    "AccumulatorError",
    "AlreadyMemberError",
    "CapacityError",
    "DecodeError",
    "IssueError",
    "NotMemberError",
    "RevokedError",
    "Scheme",
    "UnsupportedError",
    "Update",
    "UpdateError",
    "Witnesses",
    "bilinear",
    "dumps",
    "elements",
    "kernel",
    "loads",
    "rsa",
    "testing",
    "thread_count",
    "threads",
]
