"""What a change to a set publishes, and the rules that a run of such changes must follow."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from accumulators.elements import Element, encode_all
from accumulators.errors import UpdateError


class Change(NamedTuple):
    """An update as a scheme must carry it out. Elements are encoded, and removals apply first."""

    previous: Any
    removed: list[bytes]
    added: list[bytes]
    #: The set afterwards, for a scheme that rebuilds. It can be read once.
    result: Iterable[bytes]


@dataclass(frozen=True, repr=False)
class Update:
    """A public record of the effective changes that lead from the digest `previous` to `digest`."""

    previous: Any
    digest: Any
    removed: tuple[Element, ...] = field(compare=False)
    added: tuple[Element, ...] = field(compare=False)
    #: The scheme's proof of the change, and what holders need in order to follow it.
    evidence: Any
    encoded_removed: list[bytes] = field(init=False, hash=False)
    encoded_added: list[bytes] = field(init=False, hash=False)

    def __post_init__(self) -> None:
        removed, added = encode_all(self.removed), encode_all(self.added)
        if len({*removed, *added}) < len(removed) + len(added):
            raise ValueError("an update lists an element twice")
        object.__setattr__(self, "encoded_removed", removed)
        object.__setattr__(self, "encoded_added", added)

    @property
    def is_empty(self) -> bool:
        return not self.removed and not self.added and bool(self.previous == self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return Update, (self.previous, self.digest, self.removed, self.added, self.evidence)

    def __repr__(self) -> str:
        return f"<Update: {len(self.removed):,} removed, {len(self.added):,} added>"


def chain_of(updates: Sequence[Update]) -> list[Update]:
    """The updates that change something, each of which must start where the one before it ends."""
    changing = [(position, update) for position, update in enumerate(updates) if not update.is_empty]
    for (before, earlier), (position, later) in itertools.pairwise(changing):
        if later.previous != earlier.digest:
            raise UpdateError(
                f"updates[{position}] does not start where updates[{before}] ends: "
                "one is missing, repeated, out of order, or from another accumulator"
            )
    return [update for _, update in changing]


def last_mention(updates: Sequence[Update], x: bytes) -> int | None:
    mentions = (
        i
        for i in reversed(range(len(updates)))
        if x in updates[i].encoded_added or x in updates[i].encoded_removed
    )
    return next(mentions, None)
