"""What the built-in algebraic schemes have in common."""

import itertools
import operator
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self, SupportsIndex

from accumulators.schemes.base import Scheme

_REPRESENTATIVE_BYTES = 32


@dataclass(frozen=True)
class Members:
    """Encoded elements, and the prime or scalar of each in one buffer."""

    elements: list[bytes] = field(repr=False)
    representatives: bytearray = field(repr=False)

    def split(self, xs: list[bytes]) -> tuple[bytearray, bytearray]:
        """The representatives of some members, in the order given, and those of all the others."""
        if xs == self.elements:
            return self.representatives, bytearray()
        if len(xs) == 1:
            positions = [self.elements.index(xs[0])]
        else:
            index = dict(zip(self.elements, range(len(self.elements)), strict=True))
            positions = [index[x] for x in xs]
        data, width = memoryview(self.representatives), _REPRESENTATIVE_BYTES
        cuts = [-1, *sorted(positions), len(self.elements)]
        chosen = [data[i * width : (i + 1) * width] for i in positions]
        others = [data[(i + 1) * width : j * width] for i, j in itertools.pairwise(cuts)]
        return bytearray().join(chosen), bytearray().join(others)


class SecretState:
    """What a secret key builds gives the secret away."""

    def __reduce__(self) -> NoReturn:
        raise TypeError("a secret key's state is never pickled")


class BuiltInKey(Scheme):
    """An immutable key, equal to another that has the same fields."""

    needs_sorted_elements = False

    @abstractmethod
    def _fields(self) -> tuple[object, ...]: ...

    @abstractmethod
    def unsafe_to_bytes(self) -> bytes:
        """The key, with its secret if it has one. `dumps` is the guarded way."""

    @classmethod
    @abstractmethod
    def from_bytes(cls, data: bytes) -> Self: ...

    def _holds(self, digest: object, x: bytes, w: object) -> bool:
        """`check` foresees every input here, so an exception is a fault and must not pass for a verdict."""
        return self.check(digest, x, w)

    def witness(self, state: Any, x: bytes) -> Any:
        return self.witnesses(state, [x])[0]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BuiltInKey) and type(other) is type(self) and other._fields() == self._fields()
        )

    def __hash__(self) -> int:
        return hash(self._fields())

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class TrapdoorKey(BuiltInKey):
    """A secret key. It builds by its own short cuts, and verifies as everyone does."""

    trapdoor = True

    def check(self, digest: Any, x: bytes, w: Any) -> bool:
        return self.verifier.check(digest, x, w)

    def check_many(self, digest: Any, xs: list[bytes], ws: Sequence[Any]) -> bool:
        return self.verifier.check_many(digest, xs, ws)

    def check_subset(self, digest: Any, xs: list[bytes], w: Any) -> bool:
        return self.verifier.check_subset(digest, xs, w)


def whole_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    return operator.index(value)
