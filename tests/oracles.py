"""The definitions, on plain integers, hashlib, gmpy2 and py_ecc. Nothing here imports the library."""

import hashlib

import gmpy2
from py_ecc.bls.g2_primitives import G1_to_pubkey, G2_to_signature
from py_ecc.bls.hash import expand_message_xmd
from py_ecc.optimized_bls12_381 import G1, G2, curve_order, field_modulus, multiply

R, P = curve_order, field_modulus


def encode(x):
    if isinstance(x, int):
        length = 1
        while not -(256**length) // 2 <= x < 256**length // 2:
            length += 1
        return b"\1" + (x % 256**length).to_bytes(length, "big")
    return b"\0" + (x.encode("utf-8") if isinstance(x, str) else x)


def blob(data):
    n = len(data)
    return (bytes([n]) if n < 128 else bytes([n % 128 + 128, n // 128])) + data


def hash_to_prime(message):
    h = int(hashlib.sha256(message).hexdigest(), 16)
    return int(gmpy2.next_prime(2**255 + (h >> 2) - 1))


def prime(x):
    return hash_to_prime(b"accumulators/prime/v1" + encode(x))


def hash_to_field(message, tag):
    return int.from_bytes(expand_message_xmd(message, tag, 48, hashlib.sha256), "big") % R


def scalar(x):
    return hash_to_field(encode(x), b"accumulators/scalar/v1")


def g1(k):
    """k·G, compressed."""
    return bytes(G1_to_pubkey(multiply(G1, k % R)))


def g2(k):
    return bytes(G2_to_signature(multiply(G2, k % R)))


def evaluate(coefficients, x):
    value = 0
    for c in reversed(list(coefficients)):
        value = (value * x + c) % R
    return value


def product(values):
    value = 1
    for factor in values:
        value = value * factor % R
    return value


def compressed_x(x):
    return (x | 1 << 383).to_bytes(48, "big")


def is_on_curve(x):
    return pow(x**3 + 4, (P - 1) // 2, P) == 1


OFF_CURVE = compressed_x(next(x for x in range(1, 99) if not is_on_curve(x)))
OUTSIDE_SUBGROUP = compressed_x(next(x for x in range(1, 99) if is_on_curve(x)))
IDENTITY = b"\xc0" + bytes(47)
