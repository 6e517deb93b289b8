"""Polynomials over BLS12-381's scalars, as their coefficients from the lowest up."""

from accumulators._native import scalars
from accumulators._native.scalars import SCALAR_BYTES
from accumulators.groups.bls12_381 import Scalars


def from_roots(values: Scalars) -> Scalars:
    """∏(X + y)."""
    return Scalars(scalars.from_roots(values.data))


def multiply(f: Scalars, g: Scalars) -> Scalars:
    return Scalars(scalars.multiply(f.data, g.data))


def quotient(f: Scalars, z: Scalars) -> Scalars:
    """(f(X) − f(z)) / (X − z)."""
    return Scalars(scalars.divide_linear(f.data, z.data)[SCALAR_BYTES:])
