"""What a change to a set publishes, and the rules that a run of such changes must follow."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from accumulators.elements import Element, describe, encode_all
from accumulators.errors import AlreadyMemberError, RevokedError, UpdateError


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

    def __repr__(self) -> str:
        return f"<Update: {len(self.removed):,} removed, {len(self.added):,} added>"


def require_chain(updates: Sequence[Update]) -> None:
    for position, (earlier, later) in enumerate(itertools.pairwise(updates), 1):
        if later.previous != earlier.digest:
            raise UpdateError(
                f"updates[{position}] does not start where updates[{position - 1}] ends: "
                "one is missing, repeated, out of order, or from another accumulator"
            )


def last_addition(updates: Sequence[Update], x: Element, encoded: bytes) -> int | None:
    """The update from which a member's witness must start again, if it was removed and added back."""
    for position in reversed(range(len(updates))):
        if encoded in updates[position].encoded_added:
            return position
        if encoded in updates[position].encoded_removed:
            raise RevokedError(f"{describe(x)} was removed by updates[{position}]")
    return None


def require_absent(updates: Sequence[Update], x: Element, encoded: bytes) -> None:
    for position, update in enumerate(updates):
        if encoded in update.encoded_added:
            raise AlreadyMemberError(f"{describe(x)} was added by updates[{position}]")
