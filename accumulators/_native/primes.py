"""native/primes.h."""

from accumulators._native.binding import call, ffi, lib
from accumulators._native.buffers import Buffer, count
from accumulators._native.parallel import map_rows

PRIME_BYTES = 32


def next_primes_var(starts: Buffer) -> bytearray:
    """The smallest Baillie-PSW prime at or above each packed 256-bit start."""
    return map_rows(
        lambda out, part, n: call(lib.acc_next_primes_var, out, part, n),
        count(starts, PRIME_BYTES),
        PRIME_BYTES,
        [(starts, PRIME_BYTES)],
        cost=30,
        most=1 << 12,
        tracked=True,
    )


def sieve_safe_prime(start: int) -> int | None:
    """A likely safe prime a little above `start`, which is 23 mod 24, if the sieve's window holds one."""
    bits = start.bit_length()
    out, found = bytearray((bits + 7) // 8), ffi.new("bool *")
    call(lib.acc_sieve_safe_prime, out, found, start.to_bytes(len(out)), bits)
    return int.from_bytes(out) if found[0] else None
