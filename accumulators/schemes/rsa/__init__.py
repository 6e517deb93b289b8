"""The RSA accumulator (Benaloh-de Mare 1993, Barić-Pfitzmann 1997), in Z_N*/±1.

Each element is hashed to a prime p. The digest is A = g^∏p, a witness is w = g^∏(others), and the
verifier checks w^p = A. Whoever knows the factors of N can forge any witness.
"""

from accumulators.schemes.rsa.public import PublicKey
from accumulators.schemes.rsa.secret import SecretKey, generate_key
from accumulators.schemes.rsa.values import Digest, NonMembershipWitness, SubsetWitness, UpdateProof, Witness

__all__ = [
    "Digest",
    "NonMembershipWitness",
    "PublicKey",
    "SecretKey",
    "SubsetWitness",
    "UpdateProof",
    "Witness",
    "generate_key",
]
