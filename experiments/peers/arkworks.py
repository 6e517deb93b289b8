"""The bilinear peer with no secret: python-flint's polynomials and py_arkworks_bls12381's MSM."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from accumulators.groups.bls12_381 import ORDER
from experiments.peers.job import Job, Operation, PeerUnavailableError, Timer, timer
from experiments.peers.products import product_tree

_TAG = b"accumulators/scalar/v1"
_SUFFIX = _TAG + bytes([len(_TAG)])
# A block of zeros, then the zero that marks an element as bytes.
_PREFIX = bytes(65)


def to_scalar(value: bytes) -> int:
    """RFC 9380's expand_message_xmd of the encoded value, 48 bytes long, modulo the group's order."""
    b0 = hashlib.sha256(_PREFIX + value + b"\0\x30\0" + _SUFFIX).digest()
    b1 = hashlib.sha256(b0 + b"\1" + _SUFFIX).digest()
    b2 = hashlib.sha256((int.from_bytes(b0) ^ int.from_bytes(b1)).to_bytes(32) + b"\2" + _SUFFIX).digest()
    return int.from_bytes(b1 + b2[:16]) % ORDER


class ArkworksPeer:
    def __init__(self, powers: Iterable[bytes]) -> None:
        """`powers` are s^i·G, compressed."""
        os.environ["RAYON_NUM_THREADS"] = "1"  # Only a build with arkworks' `parallel` feature reads it.
        try:
            import flint
            import py_arkworks_bls12381 as arkworks
        except ImportError as error:
            raise PeerUnavailableError(
                f"{error.name} is missing; install it with `pip install python-flint py_arkworks_bls12381`"
            ) from error
        flint.ctx.threads = 1
        self._polynomials = flint.fmpz_mod_poly_ctx(ORDER)
        self._arkworks = arkworks
        self._powers = [arkworks.G1Point.from_compressed_bytes_unchecked(power) for power in powers]

    def polynomial(self, values: Sequence[bytes]) -> Any:
        """f(X) = ∏(X + y)."""
        return product_tree([self._factor(value) for value in values])[-1][0]

    def accumulate(self, values: Sequence[bytes]) -> bytes:
        return self._commit(self.polynomial(values))

    def witness(self, f: Any, value: bytes) -> bytes:
        return self._commit(f // self._factor(value))

    def _factor(self, value: bytes) -> Any:
        return self._polynomials([to_scalar(value), 1])

    def _commit(self, f: Any) -> bytes:
        scalar = self._arkworks.Scalar.from_le_bytes
        scalars = [scalar(int(c).to_bytes(32, "little")) for c in f.coeffs()]
        point = self._arkworks.G1Point.multiexp_unchecked(self._powers[: len(scalars)], scalars)
        return bytes(point.to_compressed_bytes())


def prepare(job: Job, stack: ExitStack) -> Timer:
    peer, values = ArkworksPeer(map(bytes, job.key.public.powers)), job.values()
    if job.operation is Operation.ACCUMULATE:
        return timer(lambda: peer.accumulate(values), lambda digest: [int.from_bytes(digest)])
    # f is made once for all the witnesses, so it stays out of a time that will be scaled up.
    f, chosen = peer.polynomial(values), values[: job.sampled]
    return timer(
        lambda: [peer.witness(f, value) for value in chosen],
        lambda witnesses: map(int.from_bytes, witnesses),
        job.scale(len(chosen)),
    )
