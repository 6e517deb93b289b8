"""Bilinear digests, witnesses and proofs."""

from typing import Any, ClassVar

from accumulators._native.buffers import Buffer
from accumulators._native.curve import G1_BYTES
from accumulators.errors import DecodeError
from accumulators.groups.bls12_381 import G1, ORDER, G1Vector, Scalars
from accumulators.schemes.values import Value

_COMPRESSED = G1_BYTES // 2
_IDENTITY_MARK = bytes(G1.identity())[0]


class Points(Value):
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


class Digest(Points):
    __slots__ = ()


class Witness(Points):
    __slots__ = ()
    packs = True


class SubsetWitness(Points):
    """W = V/f_B(s), and Q = W·(f_B(s) − f_B(z))/(s − z), which spares the verifier any powers in G2."""

    __slots__ = ()
    size = 2

    @property
    def opening(self) -> G1:
        return G1(affine=self.data[G1_BYTES:])


class NonMembershipWitness(Value):
    """C = (V − v·G)/(s + y), which may be the identity, and v = f(−y) in 32 big-endian bytes."""

    __slots__ = ()

    @classmethod
    def of(cls, C: G1, v: Scalars) -> "NonMembershipWitness":
        return cls.unsafe_wrap(C.affine + v.data)

    @classmethod
    def decode_many(cls, encoded: bytes, n: int) -> Buffer:
        if len(encoded) != _COMPRESSED + 32 or not 0 < int.from_bytes(encoded[_COMPRESSED:]) < ORDER:
            raise DecodeError("a bilinear NonMembershipWitness is a point and a non-zero scalar, in 80 bytes")
        return G1.from_bytes(encoded[:_COMPRESSED]).affine + encoded[_COMPRESSED:][::-1]

    @classmethod
    def encode_many(cls, data: Buffer) -> bytes:
        return bytes(G1Vector(affine=data[:G1_BYTES])) + bytes(data[G1_BYTES:])[::-1]

    @property
    def point(self) -> G1:
        return G1(affine=self.data[:G1_BYTES])

    @property
    def value(self) -> Scalars:
        return Scalars(self.data[G1_BYTES:])


class UpdateProof(Value):
    """U, the digest after the removals, with its openings as their subset witness in the old digest and as
    the additions' in the new; then the points that holders need, which are checked for the curve only.

    With the secret, those are the digests on the way from U, one for each removal and then each addition.
    Without it they are s^j·U, for as many j as the larger batch has elements.
    """

    __slots__ = ()
    _HEAD = 3 * G1_BYTES

    @classmethod
    def of(cls, U: G1, openings: tuple[G1, G1], points: Buffer, *, are_powers: bool) -> "UpdateProof":
        return cls.unsafe_wrap(b"".join([G1Vector.of(U, *openings).affine, points, bytes([are_powers])]))

    @classmethod
    def decode_many(cls, encoded: bytes, n: int) -> Buffer:
        head, points, form = encoded[: 3 * _COMPRESSED], encoded[3 * _COMPRESSED : -1], encoded[-1:]
        if len(encoded) <= len(head) or len(points) % G1_BYTES or form > b"\1" or head[0] == _IDENTITY_MARK:
            raise DecodeError("a bilinear UpdateProof is a digest, two openings, whole points and their form")
        return b"".join(
            [G1Vector.from_bytes(head).affine, G1Vector.unsafe_from_uncompressed(points).affine, form]
        )

    @classmethod
    def encode_many(cls, data: Buffer) -> bytes:
        head, points = G1Vector(affine=data[: cls._HEAD]), G1Vector(affine=data[cls._HEAD : -1])
        return bytes(head) + points.uncompressed() + data[-1:]

    @property
    def head(self) -> G1Vector:
        """U and the two openings."""
        return G1Vector(affine=self.data[: self._HEAD])

    @property
    def points(self) -> G1Vector:
        return G1Vector(affine=memoryview(self.data)[self._HEAD : -1])

    @property
    def are_powers(self) -> bool:
        return bool(self.data[-1])

    def fits(self, removals: int, additions: int) -> bool:
        """For one change or none the two forms are the same, and only the first is used."""
        if self.are_powers:
            return len(self.points) == max(removals, additions) and removals + additions > 1
        return len(self.points) == removals + additions


def is_a(value: Any, kind: type[Points]) -> bool:
    """With V = W = 0, the equation would hold for every element."""
    return type(value) is kind and bool(value.point)
