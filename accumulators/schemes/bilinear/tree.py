"""All bilinear witnesses from the public powers alone, in O(n log² n): a transposed product tree.

A node over the roots B holds the points s^j·W_B for j < |B|, where W_B is B's subset witness. The root's
are the key's powers, and a leaf's is a witness. With g the product of X + y over a child's siblings, the
child's points are Σ_t g[t]·U[j + t] over its parent's points U.
"""

from functools import cache

import numpy as np

from accumulators._native import scalars
from accumulators._native.curve import MAX_COMBINE_TERMS
from accumulators.groups.bls12_381 import G1Vector, Scalars
from accumulators.groups.transforms import (
    POINT_WORDS,
    SCALAR_WORDS,
    MiddleProducts,
    Words,
    as_buffer,
    as_words,
    combine,
    transform_cost,
)
from accumulators.progress import stage, step

_MAX_FAN_OUT = 48
# These bound memory: the roots under nodes that descend together, and the coefficients held at once.
_ROOTS_AT_ONCE = 1 << 13
_COEFFICIENTS_AT_ONCE = 1 << 19


def all_witnesses(powers: G1Vector, cofactor: Scalars, roots: Scalars) -> bytearray:
    """(cofactor·∏(others))(s)·G for each root, where the monic cofactor covers the rest of the set."""
    n = len(roots)
    share = 0.5 * (1 - n / (n + len(cofactor) - 1))
    with stage(0, share):
        points = as_words(times_powers(powers, cofactor, n).affine, 1, n, POINT_WORDS)
    with stage(share, 1):
        return bytearray(as_buffer(_descend(points, as_words(roots.data, 1, n, SCALAR_WORDS))))


def times_powers(powers: G1Vector, f: Scalars, n: int) -> G1Vector:
    """s^j·f(s)·G for j < n, where f is monic."""
    degree = len(f) - 1
    if degree == 0:
        return powers.part(0, n)
    size = 1 << (max(n, -(-degree // MAX_COMBINE_TERMS)) - 1).bit_length()
    spare, points = -degree % size, as_words(powers.part(0, n + degree).affine, 1, -1, POINT_WORDS)
    with stage(0, 0.7):
        products = MiddleProducts(_pad(points, 0, spare + size - n), size)
    with stage(0.7, 1):
        shifted = products.of(_pad(as_words(f.data, 1, 1, -1, SCALAR_WORDS), 0, spare))
    return G1Vector(affine=as_buffer(shifted[0, 0, :n]))


def _pad(values: Words, before: int, after: int) -> Words:
    """With zeros, which are also the identity, along the axis of the coefficients or points."""
    if not before + after:
        return values
    return np.pad(values, [(0, 0)] * (values.ndim - 2) + [(before, after), (0, 0)])


@cache
def _plan(size: int) -> tuple[int, int]:
    """The point additions for a node of this size, and the size of its children: the cheapest choice."""

    def output_cost(terms: int) -> int:
        return 140 + 45 * terms

    options = [(size * output_cost(size), 1)] if size <= _MAX_FAN_OUT else []
    for child in (1 << bits for bits in range(1, (size - 1).bit_length())):
        if (fan_out := -(-size // child)) <= _MAX_FAN_OUT:
            transforms = (2 * fan_out - 1) * transform_cost(2 * child) * (output_cost(1) + 20)
            options.append(
                (transforms + fan_out * (2 * child * output_cost(fan_out - 1) + _plan(child)[0]), child)
            )
    return min(options)


def _sibling_polynomials(roots: Words, child_size: int, children: range) -> Words:
    """[node, child, coefficient]: the product of X + y over the node's roots outside the child."""
    nodes, degree = len(roots), roots.shape[1] - child_size
    others = [np.delete(roots, slice(i * child_size, (i + 1) * child_size), axis=1) for i in children]
    products = scalars.from_roots_each(as_buffer(np.stack(others, axis=1)), degree, nodes * len(children))
    return as_words(products, nodes, len(children), degree + 1, SCALAR_WORDS)


def _descend(points: Words, roots: Words) -> Words:
    """From the points and roots of some nodes of one size, each [node, j], to their witnesses."""
    nodes, size, _ = roots.shape
    cost, child_size = _plan(size)
    if child_size == 1:
        return combine(points, _sibling_polynomials(roots, 1, range(size)))

    # An extra root 0 multiplies every polynomial by X, and moving the points up by one undoes that.
    spare = -size % child_size
    points, roots = _pad(points, spare, 0), _pad(roots, 0, spare)
    share = 1 - (size + spare) // child_size * _plan(child_size)[0] / cost
    with stage(0, share):
        points = _children(points, roots, child_size).reshape(-1, child_size, POINT_WORDS)
    roots = roots.reshape(-1, child_size, SCALAR_WORDS)
    batch = max(1, _ROOTS_AT_ONCE // child_size)
    starts = range(0, len(roots), batch)
    with stage(share, 1):
        for index, start in enumerate(starts):
            with step(index, len(starts)):
                part = slice(start, start + batch)
                points[part] = _descend(points[part], roots[part])
    return points.reshape(nodes, -1, POINT_WORDS)[:, :size]


def _children(points: Words, roots: Words, child_size: int) -> Words:
    nodes, size, _ = roots.shape
    children = range(size // child_size)
    out = np.empty((nodes, len(children), child_size, POINT_WORDS), np.uint64)
    with stage(0, 0.3):
        products = MiddleProducts(points, child_size)
    batch = max(1, _COEFFICIENTS_AT_ONCE // (nodes * size))
    with stage(0.3, 1):
        for index, start in enumerate(children[::batch]):
            with step(index, len(children[::batch])):
                part = slice(start, start + batch)
                out[:, part] = products.of(_sibling_polynomials(roots, child_size, children[part]))
    return out
