"""A scheme as a researcher would write it, with only what the interface demands."""

from hashlib import sha256

from accumulators import Scheme


class HashList(Scheme):
    name = "hash-list"

    @classmethod
    def generate(cls, capacity):
        return cls()

    def build(self, elements):
        return [sha256(x).digest() for x in elements]

    def digest(self, state):
        return sha256(b"".join(state)).digest()

    def witness(self, state, x):
        return b"".join(state)

    def check(self, digest, x, w):
        return sha256(w).digest() == digest and sha256(x).digest() in [
            w[i : i + 32] for i in range(0, len(w), 32)
        ]
