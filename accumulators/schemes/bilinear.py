"""The bilinear accumulator (Nguyen 2005), on BLS12-381.

Each element is hashed to a scalar y, and f(X) = ∏(X + y). The digest is V = f(s)·G, a witness is
W = V/(s + y), and the verifier checks e(W, S) = e(V − y·W, H), where S = s·H. Whoever knows s can
forge any witness.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from accumulators import encoding
from accumulators._native import hashing
from accumulators._native.buffers import Buffer
from accumulators._native.curve import G1_BYTES
from accumulators.caching import lazy
from accumulators.elements import hash_to_scalars
from accumulators.errors import DecodeError
from accumulators.groups import polynomials
from accumulators.groups.bls12_381 import G1, G2, ORDER, G1Vector, Scalars, pairings_cancel_var
from accumulators.progress import Progress, stage, tracking
from accumulators.schemes.builtin import BuiltInKey, Members, SecretState, TrapdoorKey, whole_number
from accumulators.schemes.values import Packed, Value

__all__ = ["Digest", "PublicKey", "SecretKey", "SubsetWitness", "Witness", "generate_key"]

MAX_CAPACITY = 1 << 24
SUBSET_TAG = b"accumulators/subset/v1"

G, H = G1.generator(), G2.generator()

_IDENTITY_MARK = bytes(G1.identity())[0]
_MINUS_H = H * Scalars.of(-1)
_ZERO, _ONE = Scalars.of(0), Scalars.of(1)


class _Points(Value):
    """Compressed G1 points, checked for curve and subgroup as they are decoded."""

    __slots__ = ()
    size: ClassVar[int] = 1

    @classmethod
    def decode_many(cls, encoded: bytes, n: int) -> Buffer:
        if len(encoded) != n * (width := cls.size * G1_BYTES // 2):
            raise DecodeError(f"a bilinear {cls.__name__} takes {width} bytes")
        points = G1Vector.from_bytes(encoded)
        if _IDENTITY_MARK in encoded[::width]:
            raise DecodeError(f"a bilinear {cls.__name__} cannot be the identity")
        return points.affine

    @classmethod
    def encode_many(cls, data: Buffer) -> bytes:
        return bytes(G1Vector(affine=data))

    @property
    def point(self) -> G1:
        return G1(affine=self.data[:G1_BYTES])


class Digest(_Points):
    __slots__ = ()


class Witness(_Points):
    __slots__ = ()


class SubsetWitness(_Points):
    """W = V/f_B(s), and Q = W·(f_B(s) − f_B(z))/(s − z), which spares the verifier any powers in G2."""

    __slots__ = ()
    size = 2

    @property
    def opening(self) -> G1:
        return G1(affine=self.data[G1_BYTES:])


def _challenge(S: G2, V: G1, W: G1, subset: list[bytes]) -> Scalars:
    """z = hash(S, V, W, B sorted)."""
    statement = b"".join([bytes(S), bytes(V), bytes(W), *map(encoding.blob, subset)])
    return Scalars(hashing.scalars(SUBSET_TAG, [statement]))


def _is(value: Any, kind: type[_Points]) -> bool:
    """With V = W = 0, the equation would hold for every element."""
    return type(value) is kind and bool(value.point)


class _BilinearKey(BuiltInKey):
    name = "bilinear"
    parameters = "BLS12-381"
    trust = "Whoever generated the powers: their secret forges any witness."
    assumption = "q-strong Diffie-Hellman"


@dataclass
class _PublicState:
    members: Members
    digest: Digest | None = None


class PublicKey(_BilinearKey):
    """S = s·H, and the powers s^i·G up to the capacity. `from_bytes` checks that they belong together."""

    capacity: int

    def __init__(self, S: G2, powers: G1Vector) -> None:
        self.S, self.powers = S, powers
        self.capacity = len(powers) - 1

    @classmethod
    def generate(cls, capacity: int) -> Self:
        """A key whose secret is thrown away."""
        public = generate_key(capacity).public
        return cls(public.S, public.powers)

    @property
    def verifier(self) -> "PublicKey":
        return PublicKey(self.S, G1Vector.of(G))

    def build(self, elements: list[bytes]) -> _PublicState:
        return _PublicState(Members(elements, hash_to_scalars(elements)))

    def digest(self, state: _PublicState) -> Digest:
        if state.digest is None:
            f = polynomials.from_roots(Scalars(state.members.representatives))
            state.digest = Digest.unsafe_wrap(self._commit(f).affine)
        return state.digest

    def witnesses(self, state: _PublicState, xs: list[bytes]) -> Packed[Witness]:
        ys, others = map(Scalars, state.members.split(xs))
        cofactor = polynomials.from_roots(others)
        if len(xs) <= 1:
            return Packed(Witness, self._commit(cofactor).affine * len(xs), G1_BYTES)
        from accumulators.schemes.bilinear_tree import (
            all_witnesses,  # It needs numpy, which is slow to import.
        )

        return Packed(Witness, all_witnesses(self.powers, cofactor, ys), G1_BYTES)

    def subset_witness(self, state: _PublicState, xs: list[bytes]) -> SubsetWitness:
        f_B, cofactor = (polynomials.from_roots(Scalars(ys)) for ys in state.members.split(xs))
        with stage(0, 0.5):
            V, W = self.digest(state).point, self._commit(cofactor)
        z = _challenge(self.S, V, W, xs)
        Q = self._commit(polynomials.multiply(cofactor, polynomials.quotient(f_B, z)))
        return SubsetWitness.unsafe_wrap(W.affine + Q.affine)

    def check(self, digest: Any, x: bytes, w: Any) -> bool:
        if not (_is(digest, Digest) and _is(w, Witness)):
            return False
        V, W, y = digest.point, w.point, Scalars(hash_to_scalars([x]))
        return self._is_s_times(W, G1Vector.of(V, W).dot_var(_ONE.join(_ZERO - y)))

    def check_many(self, digest: Any, xs: list[bytes], ws: Sequence[Any]) -> bool:
        """One random combination of the equations: e(Σ r·W, S) = e(Σ r·V − Σ r·y·W, H).

        A witness that is the identity fails its own equation, since V is not.
        """
        if not (_is(digest, Digest) and xs):
            return _is(digest, Digest)
        if (packed := Packed.of(Witness, ws)) is None:
            return False
        W, r = G1Vector(affine=packed.data), Scalars.random_weights(len(xs))
        with stage(0, 0.35):
            weighted = W.dot_var(r)
        with stage(0.35, 1):
            shifted = W.dot_var(r * (Scalars(hash_to_scalars(xs)) * Scalars.of(-1)))
        return self._is_s_times(weighted, G1Vector.of(digest.point, shifted).dot_var(r.sum().join(_ONE)))

    def check_subset(self, digest: Any, xs: list[bytes], w: Any) -> bool:
        """e(Q, S) = e(V − f_B(z)·W + z·Q, H)."""
        if not (_is(digest, Digest) and _is(w, SubsetWitness)):
            return False
        V, W, Q = digest.point, w.point, w.opening
        z = _challenge(self.S, V, W, xs)
        f_B_at_z = (Scalars(hash_to_scalars(xs)) + z).product()
        return self._is_s_times(Q, G1Vector.of(V, W, Q).dot_var(_ONE.join(_ZERO - f_B_at_z, z)))

    def _commit(self, f: Scalars) -> G1:
        """f(s)·G."""
        return self.powers.part(0, len(f)).dot_var(f)

    def _is_s_times(self, point: G1, product: G1) -> bool:
        return pairings_cancel_var((point, self.S), (product, _MINUS_H))

    def unsafe_to_bytes(self) -> bytes:
        return bytes(self.S) + encoding.count(self.capacity) + bytes(self.powers.part(1, len(self.powers)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        reader = encoding.Reader(data)
        S, n = G2.from_bytes(reader.take(G1_BYTES)), _checked_capacity(reader.count())
        encoded = reader.take(n * G1_BYTES // 2)
        reader.finish()
        if not S:
            raise DecodeError("the key's secret is 0")
        key, r = cls(S, G1Vector.from_bytes(bytes(G) + encoded)), Scalars.random_weights(n)
        if not key._is_s_times(key.powers.part(0, n).dot_var(r), key.powers.part(1, n + 1).dot_var(r)):
            raise DecodeError("the key's points are not successive powers of its secret")
        return key

    def _fields(self) -> tuple[object, ...]:
        return self.S, self.capacity

    def __repr__(self) -> str:
        return f"<bilinear.PublicKey {bytes(self.S)[:8].hex()}…, capacity {self.capacity:,}>"


@dataclass(frozen=True)
class _SecretState(SecretState):
    members: Members
    f_at_s: Scalars = field(repr=False)


class SecretKey(_BilinearKey, TrapdoorKey):
    """The scalar s, with which a set of any size needs no powers."""

    def __init__(self, secret: int, public_capacity: int) -> None:
        if not 0 < secret < ORDER:
            raise ValueError("the secret must be a non-zero scalar")
        self.secret, self._public_capacity = secret, _checked_capacity(public_capacity)
        self._s = Scalars.of(secret)
        self._verifier = PublicKey(H * self._s, G1Vector.of(G))

    @classmethod
    def generate(cls, capacity: int) -> Self:
        key = cls(1 + secrets.randbelow(ORDER - 1), capacity)
        key.public  # noqa: B018 - The powers are part of making a key; only a loaded key defers them.
        return key

    @lazy
    def public(self) -> PublicKey:
        return PublicKey(self._verifier.S, G.multiples(self._s.powers(self._public_capacity + 1)))

    @property
    def verifier(self) -> PublicKey:
        return self._verifier

    def build(self, elements: list[bytes]) -> _SecretState:
        ys = hash_to_scalars(elements)
        return _SecretState(Members(elements, ys), (Scalars(ys) + self._s).product())

    def digest(self, state: _SecretState) -> Digest:
        return Digest.unsafe_wrap((G * state.f_at_s).affine)

    def witnesses(self, state: _SecretState, xs: list[bytes]) -> Packed[Witness]:
        ys = Scalars(state.members.representatives if xs == state.members.elements else hash_to_scalars(xs))
        return Packed(Witness, G.multiples(state.f_at_s / (ys + self._s)).affine, G1_BYTES)

    def subset_witness(self, state: _SecretState, xs: list[bytes]) -> SubsetWitness:
        ys = Scalars(hash_to_scalars(xs))
        f_B_at_s = (ys + self._s).product()
        W = G * (state.f_at_s / f_B_at_s)
        z = _challenge(self._verifier.S, self.digest(state).point, W, xs)
        Q = W * ((f_B_at_s - (ys + z).product()) / (self._s - z))
        return SubsetWitness.unsafe_wrap(W.affine + Q.affine)

    def unsafe_to_bytes(self) -> bytes:
        return self.secret.to_bytes(32) + encoding.count(self._public_capacity)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        reader = encoding.Reader(data)
        secret, capacity = int.from_bytes(reader.take(32)), reader.count()
        reader.finish()
        return cls(secret, capacity)

    def _fields(self) -> tuple[object, ...]:
        return self._verifier.S, self._public_capacity

    def __repr__(self) -> str:
        name = bytes(self._verifier.S)[:8].hex()
        return f"<bilinear.SecretKey for {name}…, capacity {self._public_capacity:,}>"


def _checked_capacity(capacity: object) -> int:
    n = whole_number("capacity", capacity)
    if not 0 <= n <= MAX_CAPACITY:
        raise ValueError(f"the capacity must be from 0 to {MAX_CAPACITY:,}, not {n:,}")
    return n


def generate_key(capacity: int = 4096, *, progress: Progress = None) -> SecretKey:
    """A new key. Its public half builds sets of up to `capacity` elements; the secret, sets of any size."""
    with tracking(progress, _checked_capacity(capacity), "powers"):
        return SecretKey.generate(capacity)
