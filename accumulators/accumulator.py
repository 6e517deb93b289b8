"""A set, its digest and its witnesses, for any scheme."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from accumulators.elements import Element, as_list, describe, encode, encode_all
from accumulators.errors import AlreadyMemberError, CapacityError, NotMemberError
from accumulators.progress import Progress, counted, stage, tracking
from accumulators.schemes.base import Scheme
from accumulators.schemes.update import Change, Update
from accumulators.schemes.values import Witnesses, compact

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Each part repeats one pass over the whole set, so there are few of them, and none is tiny.
_MAX_PARTS, _MIN_PART = 16, 32


class Accumulator:
    """A set of bytes, str and int elements under a key. A secret key gives the same results, faster."""

    def __init__(self, key: Scheme, elements: Iterable[Element] = (), *, progress: Progress = None) -> None:
        if not isinstance(key, Scheme):
            raise TypeError(
                f"the first argument must be a key, such as rsa.generate_key(), not {type(key).__name__}"
            )
        self._key = key
        self._members = index_members(elements)
        self._digest: Any = None
        self._require_room(len(self))
        with tracking(progress, len(self), "digest"):
            with stage(0, 0.9 if key.trapdoor else 0.1):
                self._state = _build(key, list(self._members))
            if progress:
                with stage(0.9 if key.trapdoor else 0.1, 1):
                    self._digest = key.digest(self._state)

    @property
    def digest(self) -> Any:
        """Computed when first read, or at once if the constructor was asked for progress."""
        if self._digest is None:
            self._digest = self._key.digest(self._state)
        return self._digest

    @property
    def key(self) -> Scheme:
        """The key as it was given, which may be the secret one."""
        return self._key

    @property
    def public(self) -> Scheme:
        return self._key.public

    def without_secret(self) -> "Accumulator":
        """The same set under the public key, safe to store or send."""
        twin = Accumulator(self.public, self)
        twin._digest = self.digest if self._key.trapdoor else self._digest
        return twin

    def witness(self, x: Element) -> Any:
        return self._key.witness(self._state, self._encode_members([x])[0])

    def witnesses(self, *, progress: Progress = None, executor: "Executor | None" = None) -> Witnesses:
        """Every member's witness, computed in bulk.

        An executor receives the public key and the elements, never the secret. If the public key cannot
        build a set this large, the secret key does the work here.
        """
        xs = list(self._members)
        with tracking(progress, len(xs), "witnesses"):
            if executor is not None and _fits(self.public, len(xs)):
                return Witnesses(self._members, _witnesses_on(executor, self.public, xs))
            return Witnesses(self._members, self._key.witnesses(self._state, xs))

    def subset_witness(self, xs: Iterable[Element], *, progress: Progress = None) -> Any:
        """One witness for all of xs. That of the empty subset is the digest itself."""
        subset = sorted(set(self._encode_members(xs)))
        with tracking(progress, len(subset), "subset witness"):
            return self._key.subset_witness(self._state, subset) if subset else self.digest

    def non_membership_witness(self, x: Element, *, progress: Progress = None) -> Any:
        if x in self:
            raise AlreadyMemberError(f"{describe(x)} is in the set")
        with tracking(progress, len(self), "non-membership"):
            return self._key.non_membership_witness(self._state, encode(x))

    def update(
        self, add: Iterable[Element] = (), remove: Iterable[Element] = (), *, progress: Progress = None
    ) -> Update:
        """Changes the set, all or nothing, and returns the public record from which holders refresh.

        Adding a member changes nothing. With a built-in secret key, the cost depends on the batch alone.
        """
        offered, leaving = index_members(add), index_members(remove)
        if both := offered.keys() & leaving.keys():
            raise ValueError(f"{describe(offered[min(both)])} is in both add and remove")
        removed = self._encode_members(leaving.values())
        joining = {encoded: x for encoded, x in offered.items() if encoded not in self._members}
        self._require_room(len(self) - len(leaving) + len(joining))
        result = itertools.chain(itertools.filterfalse(leaving.__contains__, self._members), joining)
        with tracking(progress, len(leaving) + len(joining), "update"):
            with stage(0, 0):
                change = Change(self.digest, removed, list(joining), result)
            state, digest, evidence = self._key.apply_change(self._state, change)
        update = Update(change.previous, digest, tuple(leaving.values()), tuple(joining.values()), evidence)

        old_state, departed = self._state, {encoded: self._members[encoded] for encoded in removed}
        try:
            self._commit(state, digest, removed, joining)
        except BaseException:  # Ctrl-C, say. The caller gets no update, so the set must not change.
            self._commit(old_state, change.previous, joining, departed)
            raise
        return update

    def _commit(self, state: Any, digest: Any, removed: Iterable[bytes], added: dict[bytes, Element]) -> None:
        for encoded in removed:
            self._members.pop(encoded, None)
        self._members.update(added)
        self._state, self._digest = state, digest

    def _require_room(self, size: int) -> None:
        if not _fits(self._key, size):
            raise CapacityError(
                f"a set of {size:,} elements is too large: this key's capacity is {self._key.capacity:,}; "
                "use the secret key, or a key with a larger capacity"
            )

    def _encode_members(self, xs: Iterable[Element]) -> list[bytes]:
        values = as_list(xs)
        encoded = encode_all(values)
        if not all(map(self._members.__contains__, encoded)):
            absent = next(x for x in values if x not in self)
            raise NotMemberError(f"{describe(absent)} is not in the set")
        return encoded

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Element]:
        return iter(self._members.values())

    def __contains__(self, x: Element) -> bool:
        return encode(x) in self._members

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Accumulator):
            return NotImplemented
        return self._key == other._key and self._members.keys() == other._members.keys()

    def __reduce__(self) -> tuple[Any, ...]:
        return Accumulator, (self._key, list(self)), {"_digest": self._digest}

    def __repr__(self) -> str:
        holder = "with" if self._key.trapdoor else "without"
        return f"<Accumulator of {len(self):,} elements: {self._key.name}, {holder} a secret>"


def index_members(elements: Iterable[Element]) -> dict[bytes, Element]:
    """Each distinct element's encoding with the form that it first came in, in order."""
    values = as_list(elements)
    encoded = encode_all(values)
    members = dict(zip(encoded, values, strict=True))
    if len(members) < len(values):  # A repeat kept its first place but took its last form.
        members.update(zip(reversed(encoded), reversed(values), strict=True))
    return members


def _fits(key: Scheme, size: int) -> bool:
    return key.capacity is None or size <= key.capacity


def _build(key: Scheme, xs: list[bytes]) -> Any:
    return key.build(sorted(xs) if key.needs_sorted_elements else xs)


def _witnesses_of_part(key: Scheme, xs: list[bytes], start: int, stop: int) -> Sequence[Any]:
    return key.witnesses(_build(key, xs), xs[start:stop])


def _witnesses_on(executor: "Executor", key: Scheme, xs: list[bytes]) -> Sequence[Any]:
    size = max(_MIN_PART, -(-len(xs) // _MAX_PARTS))
    futures = [executor.submit(_witnesses_of_part, key, xs, i, i + size) for i in range(0, len(xs), size)]
    try:
        return compact([witness for future in counted(futures) for witness in future.result()])
    finally:
        for future in futures:
            future.cancel()
