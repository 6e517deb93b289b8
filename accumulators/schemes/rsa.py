"""The RSA accumulator (Benaloh-de Mare 1993, Barić-Pfitzmann 1997), in Z_N*/±1.

Each element is hashed to a prime p. The digest is A = g^∏p, a witness is w = g^∏(others), and the
verifier checks w^p = A. Whoever knows the factors of N can forge any witness.
"""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from accumulators import encoding
from accumulators._native.buffers import Buffer
from accumulators._native.primes import PRIME_BYTES
from accumulators.elements import hash_to_primes
from accumulators.errors import DecodeError
from accumulators.groups.rsa import Exponent, FactoredRsaGroup, RsaGroup, is_safe_prime, safe_primes
from accumulators.progress import Progress, stage, step, tracking
from accumulators.schemes.builtin import BuiltInKey, Members, SecretState, TrapdoorKey, whole_number
from accumulators.schemes.unknown_order import accumulate, all_witnesses
from accumulators.schemes.values import Packed, Value

__all__ = ["Digest", "PublicKey", "SecretKey", "SubsetWitness", "Witness", "generate_key"]

MIN_BITS, MAX_BITS = 2048, 8192

_CHECKED_AT_ONCE = 1 << 14


class _GroupElement(Value):
    """Big-endian, as wide as the modulus."""

    __slots__ = ()

    @classmethod
    def decode_many(cls, encoded: bytes, n: int) -> Buffer:
        if len(encoded) % n or not MIN_BITS <= 8 * len(encoded) // n <= MAX_BITS:
            raise DecodeError(f"an RSA {cls.__name__} takes from {MIN_BITS // 8} to {MAX_BITS // 8} bytes")
        width = len(encoded) // n
        starts = range(0, len(encoded), width)
        nearly_zero = (i for i in starts if not encoded[i] and int.from_bytes(encoded[i : i + width]) <= 1)
        if max(encoded[::width]) >> 7 or next(nearly_zero, None) is not None:
            raise DecodeError(f"an RSA {cls.__name__} must lie between 2 and half the modulus")
        return encoded

    @classmethod
    def encode_many(cls, data: Buffer) -> bytes:
        return bytes(data)

    def __int__(self) -> int:
        return int.from_bytes(self.data)


class Digest(_GroupElement):
    __slots__ = ()


class Witness(_GroupElement):
    __slots__ = ()


class SubsetWitness(_GroupElement):
    __slots__ = ()


class _RsaKey(BuiltInKey):
    name = "rsa"
    trust = "Whoever generated the modulus: its factors forge any witness."
    assumption = "strong RSA"


@dataclass
class _PublicState:
    members: Members
    #: Any witness gives the digest in one short exponentiation, so one is kept if it comes first.
    short_cut: tuple[bytes, bytes] | None = None


class PublicKey(_RsaKey):
    """A modulus N and a base g."""

    def __init__(self, modulus: int, base: int) -> None:
        if modulus % 2 == 0 or not MIN_BITS <= modulus.bit_length() <= MAX_BITS:
            raise ValueError(f"the modulus must be odd and have from {MIN_BITS} to {MAX_BITS} bits")
        if not 1 < base <= modulus // 2 or math.gcd(base, modulus) != 1:
            raise ValueError("the base must be a unit between 2 and half the modulus")
        self.modulus, self.base = modulus, base
        self.group = RsaGroup(modulus)
        self.parameters = f"{modulus.bit_length()} bits"
        self._g = base.to_bytes(self.group.width)

    @classmethod
    def generate(cls, capacity: int) -> Self:
        """A key whose factors are thrown away. Any capacity is met."""
        public = generate_key().public
        return cls(public.modulus, public.base)

    def build(self, elements: list[bytes]) -> _PublicState:
        return _PublicState(Members(elements, hash_to_primes(elements)))

    def digest(self, state: _PublicState) -> Digest:
        base, primes = state.short_cut or (self._g, state.members.representatives)
        return Digest.unsafe_wrap(accumulate(self.group, base, primes))

    def witnesses(self, state: _PublicState, xs: list[bytes]) -> Packed[Witness]:
        primes, others = state.members.split(xs)
        share = len(others) / (len(others) + 5 * len(primes) + 1)
        with stage(0, share):
            base = accumulate(self.group, self._g, others)
        with stage(share, 1):
            ws = all_witnesses(self.group, base, primes)
        if xs:
            state.short_cut = bytes(ws[: self.group.width]), bytes(primes[:PRIME_BYTES])
        return Packed(Witness, ws, self.group.width)

    def subset_witness(self, state: _PublicState, xs: list[bytes]) -> SubsetWitness:
        _, others = state.members.split(xs)
        return SubsetWitness.unsafe_wrap(accumulate(self.group, self._g, others))

    def check(self, digest: Any, x: bytes, w: Any) -> bool:
        if not (self._is_digest(digest) and self._is_element(w, Witness)):
            return False
        return bool(self.group.pow_var(w.data, hash_to_primes([x]), PRIME_BYTES) == digest.data)

    def check_many(self, digest: Any, xs: list[bytes], ws: Sequence[Any]) -> bool:
        """Checks each pair. A random combination would be no faster, as every prime differs."""
        if not (self._is_digest(digest) and xs):
            return self._is_digest(digest)
        packed, width = Packed.of(Witness, ws), self.group.width
        if packed is None or packed.width != width:
            return False
        starts = range(0, len(xs), _CHECKED_AT_ONCE)
        for index, start in enumerate(starts):
            part = xs[start : start + _CHECKED_AT_ONCE]
            roots = packed.data[start * width : (start + len(part)) * width]
            with step(index, len(starts)):
                with stage(0, 0.1):
                    primes = hash_to_primes(part)
                if not self.group.contains(roots):
                    return False
                if self.group.pow_var(roots, primes, PRIME_BYTES) != digest.data * len(part):
                    return False
        return True

    def check_subset(self, digest: Any, xs: list[bytes], w: Any) -> bool:
        if not (self._is_digest(digest) and self._is_element(w, SubsetWitness)):
            return False
        with stage(0, 0.1):
            primes = hash_to_primes(xs)
        return bool(accumulate(self.group, w.data, primes) == digest.data)

    def _is_element(self, value: Any, kind: type[Value]) -> bool:
        return type(value) is kind and len(value.data) == self.group.width and self.group.contains(value.data)

    def _is_digest(self, digest: Any) -> bool:
        """0 and 1 are their own roots of every degree."""
        return self._is_element(digest, Digest) and not self.group.is_trivial(digest.data)

    def unsafe_to_bytes(self) -> bytes:
        return encoding.natural(self.modulus) + encoding.natural(self.base)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        reader = encoding.Reader(data)
        modulus, base = reader.natural(), reader.natural()
        reader.finish()
        return cls(modulus, base)

    def _fields(self) -> tuple[object, ...]:
        return self.modulus, self.base

    def __repr__(self) -> str:
        return f"<rsa.PublicKey {self.parameters}, modulus {self.modulus:x}"[:64] + "…>"


@dataclass(frozen=True)
class _SecretState(SecretState):
    members: Members
    exponent: Exponent = field(repr=False)


class SecretKey(_RsaKey, TrapdoorKey):
    """The safe primes p and q, with which every exponent shrinks modulo the group's order."""

    def __init__(self, p: int, q: int, base: int) -> None:
        if not p.bit_length() == q.bit_length() <= MAX_BITS // 2:
            raise ValueError(f"the factors must be of one size, of at most {MAX_BITS // 2} bits")
        self._public = PublicKey(p * q, base)
        if p == q or not (is_safe_prime(p) and is_safe_prime(q)):
            raise ValueError("the factors must be two different safe primes, each 23 mod 24")
        self.factors = p, q
        self.parameters = self._public.parameters
        self._group = FactoredRsaGroup(self._public.group, p, q, base)

    @classmethod
    def generate(cls, capacity: int) -> Self:
        return cls(*_draw_key(3072))

    @property
    def public(self) -> PublicKey:
        return self._public

    def build(self, elements: list[bytes]) -> _SecretState:
        primes = hash_to_primes(elements)
        return _SecretState(Members(elements, primes), self._group.product(primes, PRIME_BYTES))

    def digest(self, state: _SecretState) -> Digest:
        return Digest.unsafe_wrap(self._group.power(state.exponent))

    def witnesses(self, state: _SecretState, xs: list[bytes]) -> Packed[Witness]:
        with stage(0, 0):
            primes = state.members.representatives if xs == state.members.elements else hash_to_primes(xs)
        return Packed(
            Witness, self._group.roots(state.exponent, primes, PRIME_BYTES), self._public.group.width
        )

    def subset_witness(self, state: _SecretState, xs: list[bytes]) -> SubsetWitness:
        exponent = self._group.divide(state.exponent, hash_to_primes(xs), PRIME_BYTES)
        return SubsetWitness.unsafe_wrap(self._group.power(exponent))

    def unsafe_to_bytes(self) -> bytes:
        return b"".join(map(encoding.natural, (*self.factors, self._public.base)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        reader = encoding.Reader(data)
        p, q, base = reader.natural(), reader.natural(), reader.natural()
        reader.finish()
        return cls(p, q, base)

    def _fields(self) -> tuple[object, ...]:
        return self._public._fields()

    def __repr__(self) -> str:
        return f"<rsa.SecretKey for {self._public!r}>"


def generate_key(bits: int = 3072, *, progress: Progress = None) -> SecretKey:
    """A new key. `bits` is a multiple of 64, from 2048 to 8192."""
    bits = whole_number("bits", bits)
    if bits % 64 or not MIN_BITS <= bits <= MAX_BITS:
        raise ValueError(f"bits must be a multiple of 64 from {MIN_BITS} to {MAX_BITS}, not {bits}")
    with tracking(progress, 2, "safe primes"):
        return SecretKey(*_draw_key(bits))


def _draw_key(bits: int) -> tuple[int, int, int]:
    p, q = safe_primes(bits // 2, 2)
    modulus = p * q
    while (base := pow(secrets.randbelow(modulus), 2, modulus)) > modulus // 2:
        pass  # The base must be a square as it is written.
    return p, q, base
