"""Wesolowski's proof that base^∏p = result, which the verifier checks with two short exponentiations.

For a prime challenge ℓ, the proof is Q = base^⌊∏p / ℓ⌋, and the check is Q^ℓ · base^(∏p mod ℓ) = result.
"""

from accumulators import encoding
from accumulators._native import hashing
from accumulators._native.buffers import Buffer
from accumulators._native.modular import Modulus
from accumulators._native.primes import PRIME_BYTES, next_primes_var
from accumulators.schemes.unknown_order.group import Group, pack_exponents, powers, split
from accumulators.schemes.unknown_order.trees import product

TAG = b"accumulators/exponentiation/v1"


def challenge(group: Group, base: Buffer, *claims: tuple[Buffer, Buffer]) -> int:
    """ℓ for some claims (primes, result) about one base. It depends on the whole statement."""
    parts = [group.label, base, *(part for claim in claims for part in claim)]
    statement = b"".join(encoding.blob(bytes(part)) for part in parts)
    return int.from_bytes(next_primes_var(hashing.prime_starts(TAG, [statement])))


def remainder(primes: Buffer, modulus: int) -> int:
    """∏p modulo another prime of their size, whose square is above them all."""
    return int.from_bytes(Modulus(modulus**2).product(primes, PRIME_BYTES)) % modulus


def prove(group: Group, base: Buffer, *claims: tuple[Buffer, Buffer]) -> bytes:
    """Each claim's Q."""
    ell = challenge(group, base, *claims)
    return b"".join(powers(group, base, *(product(primes) // ell for primes, _ in claims)))


def check(group: Group, base: Buffer, proofs: list[bytes], *claims: tuple[Buffer, Buffer]) -> bool:
    ell = challenge(group, base, *claims)
    return all(
        group.multiply(*split(group, group.pow_var(Q + base, *pack_exponents([ell, remainder(primes, ell)]))))
        == result
        for Q, (primes, result) in zip(proofs, claims, strict=True)
    )
