import math

import gmpy2
import pytest

from accumulators import Accumulator, rsa
from accumulators.groups import rsa as rsa_group
from accumulators.schemes import unknown_order
from tests.oracles import prime

PEOPLE = ["alice", "bob", 42, b"\xff", -7]


def power(pk, xs):
    value = int(gmpy2.powmod(pk.base, math.prod(map(prime, xs)), pk.modulus))
    return min(value, pk.modulus - value)


def element(kind, pk, value, extra_bytes=0):
    """Past the checks of decoding, so that those of verification are reached."""
    return kind.unsafe_wrap(value.to_bytes(pk.group.width + extra_bytes))


def accepted(pk, digest, x, w, extra_bytes=0):
    """Whether any verifier takes these integers as digest and witness."""
    A, single = element(rsa.Digest, pk, digest), element(rsa.Witness, pk, w, extra_bytes)
    subset = element(rsa.SubsetWitness, pk, w, extra_bytes)
    return {pk.verify(A, x, single), pk.verify_many(A, {x: single}), pk.verify_subset(A, [x], subset)}


@pytest.mark.parametrize("half", ["secret", "public"])
def test_results_follow_the_definition(rsa_key, half):
    pk = rsa_key.public
    acc = Accumulator(rsa_key if half == "secret" else pk, PEOPLE)
    assert int(acc.digest) == power(pk, PEOPLE)
    for x, w in acc.witnesses().items():
        assert int(w) == power(pk, [y for y in PEOPLE if y != x])
    assert int(acc.subset_witness(PEOPLE[:2])) == power(pk, PEOPLE[2:])
    assert int(Accumulator(acc.key, []).digest) == pk.base


def test_the_digest_is_the_same_when_the_witnesses_come_first(rsa_key):
    acc = Accumulator(rsa_key.public, PEOPLE)
    acc.witnesses()
    assert int(acc.digest) == power(rsa_key.public, PEOPLE)


def test_large_sets_are_cut_into_blocks_with_the_same_results(rsa_key, monkeypatch):
    monkeypatch.setattr(unknown_order, "_CHAIN_PRIMES", 4)
    monkeypatch.setattr(unknown_order, "_TREE_PRIMES", 6)
    monkeypatch.setattr(rsa_group, "_ROOTS_AT_ONCE", 10)
    monkeypatch.setattr(rsa, "_CHECKED_AT_ONCE", 10)
    pk, acc = rsa_key.public, Accumulator(rsa_key.public, range(27))
    assert int(acc.digest) == power(pk, range(27))
    ws = dict(acc.witnesses())
    assert ws == Accumulator(rsa_key, range(27)).witnesses()
    assert pk.verify_many(acc.digest, ws)
    assert not pk.verify_many(acc.digest, {**ws, 26: ws[0]})


def test_the_default_key_has_3072_bits_from_safe_primes_and_a_random_square():
    key = rsa.generate_key()
    assert key.public.modulus.bit_length() == 3072
    assert key.public.modulus == math.prod(key.factors)
    assert key.public.base.bit_length() > 2900
    for p in key.factors:
        assert gmpy2.is_prime(p)
        assert gmpy2.is_prime(p // 2)
        assert gmpy2.legendre(key.public.base, p) == 1
    assert int(Accumulator(key, PEOPLE).digest) == power(key.public, PEOPLE)


@pytest.mark.parametrize("bits", [1024, 2047, 2049, 0, -3072, 2**20])
def test_weak_and_absurd_sizes_are_refused(bits):
    with pytest.raises(ValueError, match="2048"):
        rsa.generate_key(bits)


def test_keys_with_wrong_parts_are_refused(rsa_key):
    (p, q), N, g = rsa_key.factors, rsa_key.public.modulus, rsa_key.public.base
    for parts in [(N + 1, g), (2**1023 + 1, 4), (N, 1), (N, N - g), (N, p)]:
        with pytest.raises(ValueError, match="must be"):
            rsa.PublicKey(*parts)
    non_square = next(x for x in range(2, 99) if gmpy2.legendre(x, p) < 0)
    for parts in [(p, p, 4), (p, int(gmpy2.next_prime(q)), 4), (p, q, non_square)]:
        with pytest.raises(ValueError, match="must"):
            rsa.SecretKey(*parts)


def test_forgeries(rsa_key):
    pk, acc = rsa_key.public, Accumulator(rsa_key, PEOPLE)
    A, w, N = int(acc.digest), int(acc.witness("bob")), pk.modulus
    assert accepted(pk, A, "bob", w) == {True}
    assert accepted(pk, A, "eve", w) == {False}
    # 0 and 1 are roots of themselves, for every element.
    assert accepted(pk, 0, "eve", 0) == accepted(pk, 1, "eve", 1) == {False}
    # Each element has one form.
    assert accepted(pk, A, "bob", N - w) == accepted(pk, N - A, "bob", w) == {False}
    assert accepted(pk, A, "bob", N) == accepted(pk, A, "bob", w, extra_bytes=1) == {False}
    assert not pk.verify(acc.digest, "bob", acc.subset_witness(["bob"]))
    assert not pk.verify_subset(acc.digest, ["bob"], acc.subset_witness(["bob", "alice"]))


def test_errors_that_cancel_in_a_product_do_not_pass_as_a_batch(rsa_key):
    pk, acc = rsa_key.public, Accumulator(rsa_key, PEOPLE)
    assert not pk.verify_many(acc.digest, {"alice": acc.witness("bob"), "bob": acc.witness("alice")})
