"""Product trees, over integers or polynomials."""

from collections.abc import Sequence
from typing import Any


def product_tree(factors: Sequence[Any]) -> list[Sequence[Any]]:
    """The levels from the factors up to their product. Node i is the parent of nodes 2i and 2i + 1."""
    levels = [factors]
    while len(level := levels[-1]) > 1:
        unpaired = level[len(level) // 2 * 2 :]
        levels.append(
            [*(left * right for left, right in zip(level[::2], level[1::2], strict=False)), *unpaired]
        )
    return levels
