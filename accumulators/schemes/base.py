"""The interface of every scheme, built in or a researcher's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, SupportsIndex, cast

from accumulators.elements import Element, as_list, encode, encode_all
from accumulators.progress import Progress, counted, tracking
from accumulators.schemes.values import Witnesses


class _NoLimit:
    """None on a key, but absent on its class, so that a dataclass does not take it for a field's default."""

    def __get__(self, key: object, owner: type) -> None:
        if key is None:
            raise AttributeError("capacity")


class Scheme(ABC):
    """A key, and the accumulator that it defines.

    Write `name` and the five abstract methods; the rest have defaults built on them. These methods receive
    elements encoded, without repeats, and only members where a witness is asked for.
    """

    name: ClassVar[str]
    #: For the reports: the key's size or curve, whom its users must trust, and what must be hard.
    parameters: str = ""
    trust: str = "Not stated."
    assumption: str = "not stated"
    #: Whether this key holds a secret. If so, `public` must return a key that does not.
    trapdoor: bool = False
    #: The largest set that this key can build, if there is a limit.
    capacity: int | None = cast(None, _NoLimit())
    #: If False, `build` gives one digest for every order, and is spared the sorting.
    needs_sorted_elements: bool = True

    @classmethod
    @abstractmethod
    def generate(cls, capacity: int) -> Self:
        """A new key, for sets of up to `capacity` elements."""

    @abstractmethod
    def build(self, elements: list[bytes]) -> Any:
        """Whatever state `digest` and `witness` need."""

    @abstractmethod
    def digest(self, state: Any) -> Any: ...

    @abstractmethod
    def witness(self, state: Any, x: bytes) -> Any: ...

    @abstractmethod
    def check(self, digest: Any, x: bytes, w: Any) -> bool:
        """Whether w shows that x is in the set. Raising counts as False."""

    def witnesses(self, state: Any, xs: list[bytes]) -> Sequence[Any]:
        return [self.witness(state, x) for x in counted(xs)]

    def subset_witness(self, state: Any, xs: list[bytes]) -> Any:
        """For a sorted subset that is not empty."""
        return tuple(self.witnesses(state, xs))

    def check_many(self, digest: Any, xs: list[bytes], ws: Sequence[Any]) -> bool:
        pairs = zip(counted(xs), ws, strict=True)
        return digest is not None and all(self._holds(digest, x, w) for x, w in pairs)

    def check_subset(self, digest: Any, xs: list[bytes], w: Any) -> bool:
        return isinstance(w, tuple) and len(w) == len(xs) and self.check_many(digest, xs, w)

    @property
    def public(self) -> "Scheme":
        """This key without its secret."""
        return self

    @property
    def verifier(self) -> "Scheme":
        """The smallest key that still verifies."""
        return self.public

    def verify(self, digest: object, x: Element, witness: object) -> bool:
        """Whether the witness shows that x is in the digest's set."""
        try:
            encoded = encode(x)
        except UnicodeEncodeError:
            return False
        return self._holds(digest, encoded, witness)

    def verify_many(
        self,
        digest: object,
        witnesses: Mapping[Any, Any] | Iterable[tuple[Element, Any]],
        *,
        progress: Progress = None,
    ) -> bool:
        """Whether every witness holds. Takes a mapping from elements to witnesses, or such pairs."""
        if isinstance(witnesses, Witnesses):
            xs: list[bytes] | None = list(witnesses.members)
            ws = witnesses.in_order
        else:
            pairs = as_list(witnesses.items() if hasattr(witnesses, "items") else witnesses)  # type: ignore[arg-type]
            if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
                raise TypeError("expected a mapping from elements to witnesses, or (element, witness) pairs")
            xs, ws = _encode_claimed([x for x, _ in pairs]), [w for _, w in pairs]
        if xs is None:
            return False
        with tracking(progress, len(xs), "verify"):
            return bool(self.check_many(digest, xs, ws))

    def verify_subset(
        self, digest: object, xs: Iterable[Element], witness: object, *, progress: Progress = None
    ) -> bool:
        """Whether the witness shows that all of xs are in the digest's set. Their order is free."""
        if (encoded := _encode_claimed(xs)) is None:
            return False
        subset = sorted(set(encoded))
        with tracking(progress, len(subset), "verify"):
            if not subset:
                return self.check_many(digest, [], []) and type(witness) is type(digest) and witness == digest
            return bool(self.check_subset(digest, subset, witness))

    def _holds(self, digest: object, x: bytes, w: object) -> bool:
        try:
            return bool(self.check(digest, x, w))
        except MemoryError:
            raise
        except Exception:  # A forger chooses the types, and a scheme's author need not foresee them all.
            return False

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and other.__getstate__() == self.__getstate__())

    def __hash__(self) -> int:
        return hash(type(self))

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if self.trapdoor:
            raise TypeError(
                "a secret key is never pickled: pickle key.public, or use dumps(key, secret=True)"
            )
        return super().__reduce_ex__(protocol)


def _encode_claimed(xs: Iterable[Element]) -> list[bytes] | None:
    """None for text that has no UTF-8 form, which can come from JSON and can be in no set."""
    try:
        return encode_all(xs)
    except UnicodeEncodeError:
        return None
