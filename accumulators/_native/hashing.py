"""native/hashing.h."""

from array import array
from collections.abc import Callable, Sequence

from accumulators._native.binding import call, ffi, lib
from accumulators._native.buffers import rows
from accumulators._native.parallel import spread

_DIGEST_BYTES = 32


def prime_starts(tag: bytes, messages: Sequence[bytes]) -> bytearray:
    return _hash_each(lib.acc_hash_to_prime_starts, tag, messages, cost=0.1)


def scalars(tag: bytes, messages: Sequence[bytes]) -> bytearray:
    return _hash_each(lib.acc_hash_to_scalars, tag, messages, cost=0.4)


def _hash_each(
    function: Callable[..., None], tag: bytes, messages: Sequence[bytes], cost: float
) -> bytearray:
    out = bytearray(_DIGEST_BYTES * len(messages))

    def work(start: int, stop: int) -> None:
        part = messages[start:stop]
        lengths = ffi.from_buffer("uint64_t[]", array("Q", list(map(len, part))))
        call(
            function, rows(out, _DIGEST_BYTES, start, stop), tag, len(tag), b"".join(part), lengths, len(part)
        )

    spread(work, len(messages), cost, most=1 << 14)
    return out
