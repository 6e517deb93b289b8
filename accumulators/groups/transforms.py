"""Fourier transforms of scalars and of G1 points, and the middle products that they make cheap.

Values are numpy arrays of words, whose last axis is one scalar or one point. All of it is variable-time.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from accumulators._native import curve, scalars
from accumulators._native.buffers import Buffer
from accumulators.groups.bls12_381 import ORDER, Scalars
from accumulators.progress import report, stage

Words = NDArray[np.uint64]
SCALAR_WORDS, POINT_WORDS = 4, 12

_GENERATOR = 7  # Of the scalar field's units.


def as_words(data: Buffer, *shape: int) -> Words:
    return np.frombuffer(data, np.uint64).reshape(shape)


def as_buffer(values: Words) -> memoryview:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8).data


class _Module(NamedTuple):
    """What a transform needs of its values. In `scale`, each factor serves a run of them."""

    add: Callable[[Buffer, Buffer], bytearray]
    subtract: Callable[[Buffer, Buffer], bytearray]
    scale: Callable[[Words, Words], bytearray]


_SCALARS = _Module(
    lambda a, b: scalars.apply(scalars.ADD, a, b),
    lambda a, b: scalars.apply(scalars.SUBTRACT, a, b),
    lambda values, factors: scalars.apply(scalars.MULTIPLY, as_buffer(values), as_buffer(factors)),
)
_POINTS = _Module(
    curve.add_var,
    lambda a, b: curve.add_var(a, b, subtract=True),
    lambda values, factors: curve.combine_var(
        as_buffer(values), as_buffer(factors.repeat(values.shape[1], axis=0)), 1, 1
    ),
)


def _twiddles(size: int, direction: int) -> Words:
    """The first size/2 powers of a root of unity or of its inverse, in bit-reversed order."""
    root = Scalars.of(pow(_GENERATOR, direction * (ORDER - 1) // size, ORDER))
    bits = size.bit_length() - 2
    powers = as_words(root.powers(size // 2).data, *[2] * bits, SCALAR_WORDS)
    return powers.transpose(*reversed(range(bits)), bits).reshape(-1, SCALAR_WORDS)


def _transform(values: Words, module: _Module, *, inverse: bool = False) -> Words:
    """Along axis 0, in place, to or from bit-reversed order. The inverse leaves a factor of the size."""
    size, words = len(values), values.shape[-1]
    twiddles = _twiddles(size, -1 if inverse else 1)
    depths = range(size.bit_length() - 1)

    def twist(upper: Words) -> None:
        upper[1:] = as_words(module.scale(upper[1:], twiddles[1 : len(upper)]), *upper[1:].shape)

    for done, depth in enumerate(reversed(depths) if inverse else depths, 1):
        lower, upper = values.reshape(1 << depth, 2, -1, words).swapaxes(0, 1)
        if not inverse:
            twist(upper)
        pair = as_buffer(lower), as_buffer(upper)
        lower[:], upper[:] = [as_words(f(*pair), *lower.shape) for f in (module.add, module.subtract)]
        if inverse:
            twist(upper)
        report(done / len(depths))
    return values


def combine(points: Words, matrices: Words) -> Words:
    """out[..., j] = Σ_t matrices[..., j, t]·points[..., t]."""
    *groups, outputs, terms, _ = matrices.shape
    out = curve.combine_var(as_buffer(points), as_buffer(matrices), terms, outputs)
    return as_words(out, *groups, outputs, POINT_WORDS)


class MiddleProducts:
    """For each row U of points, and any polynomial g: the first `size` of the sums Σ_t g[t]·U[j + t].

    `size` is a power of two, and a row holds `blocks + 1` times as many points, so g has degree up to
    blocks·size. Each block of g meets a window of two blocks of U in a cyclic convolution, and the blocks
    are summed before the transform is undone.
    """

    def __init__(self, points: Words, size: int) -> None:
        by_block = points.reshape(len(points), -1, size, POINT_WORDS).transpose(2, 0, 1, 3)
        self._size = size
        windows = np.concatenate([by_block[:, :, :-1], by_block[:, :, 1:]])
        self._spectrum = _transform(np.ascontiguousarray(windows), _POINTS)

    def of(self, polynomials: Words) -> Words:
        """From [row, polynomial, coefficient] to [row, polynomial, j]."""
        size, (rows, count, *_) = self._size, polynomials.shape
        scaled = scalars.apply(
            scalars.MULTIPLY, as_buffer(polynomials), Scalars.of(pow(2 * size, -1, ORDER)).data
        )
        coefficients = as_words(scaled, *polynomials.shape)
        by_block = (
            coefficients[:, :, :-1].reshape(rows, count, -1, size, SCALAR_WORDS).transpose(3, 0, 1, 2, 4)
        )
        reversed_blocks = np.zeros((2 * size, *by_block.shape[1:]), np.uint64)
        reversed_blocks[size:0:-1] = by_block
        reversed_blocks[0, :, :, -1] = coefficients[:, :, -1]
        with stage(0, 0.5):
            products = combine(self._spectrum, _transform(reversed_blocks, _SCALARS))
        with stage(0.5, 1):
            return _transform(products, _POINTS, inverse=True)[size:].transpose(1, 2, 0, 3)


def transform_cost(size: int) -> int:
    """The scalar multiplications in one transform."""
    return size // 2 * (size.bit_length() - 1) - size + 1
