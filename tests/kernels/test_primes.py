import itertools

import gmpy2
import pytest

from accumulators._native.primes import next_primes_var, sieve_safe_prime
from accumulators.groups.rsa import is_safe_prime, safe_primes


def next_primes(starts):
    out = next_primes_var(b"".join(int(start).to_bytes(32) for start in starts))
    return [int.from_bytes(out[i : i + 32]) for i in range(0, len(out), 32)]


def assert_agrees_with_gmp(starts):
    assert next_primes(starts) == [gmpy2.next_prime(start - 1) for start in starts]


def primes_from(start):
    while True:
        yield (start := gmpy2.next_prime(start))


@pytest.mark.parametrize("n", [0, 1, 2, 23, 25, 600])
def test_next_prime(n, rng):
    assert_agrees_with_gmp([2**255 + rng.getrandbits(254) for _ in range(n)])


def test_starts_at_on_and_after_a_prime_and_at_the_ends_of_the_range():
    p = gmpy2.next_prime(2**255)
    assert_agrees_with_gmp([2**255, p - 1, p, p + 1, 2**255 + 2**254, 2**256 - 2**193 - 1])
    for start in (3, 2**255 - 1, 2**256 - 1):
        with pytest.raises(ValueError, match="out of range"):
            next_primes([start])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("twos", [30, 52, 64, 130, 240])
def test_primes_next_to_a_multiple_of_a_high_power_of_two(sign, twos):
    """These end each test's ladder with a long run of squarings."""
    candidates = ((k << twos) + sign for k in itertools.count(2 ** (255 - twos) + 1, 2))
    primes = list(itertools.islice(filter(gmpy2.is_prime, candidates), 6))
    assert next_primes(primes) == primes


def test_strong_pseudoprimes_to_base_two_are_passed_over():
    products = (p * (2 * p - 1) for p in primes_from(2**127) if gmpy2.is_prime(2 * p - 1))
    liars = list(itertools.islice((n for n in products if gmpy2.is_strong_prp(n, 2)), 5))
    assert_agrees_with_gmp(liars)


def test_strong_lucas_pseudoprimes_are_passed_over():
    products = (p * (p + 2) for p in primes_from(3 * 2**126) if gmpy2.is_prime(p + 2))
    liars = list(itertools.islice(filter(gmpy2.is_strong_selfridge_prp, products), 3))
    assert_agrees_with_gmp(liars)


@pytest.mark.parametrize("bits", [64, 65, 127, 256, 300])
def test_the_sieve_finds_the_first_safe_prime(bits, rng):
    start = (rng.getrandbits(bits - 2) | 1 << bits - 1) // 24 * 24 + 23
    expected = next(p for p in itertools.count(start, 24) if gmpy2.is_prime(p) and gmpy2.is_prime(p // 2))
    assert sieve_safe_prime(start) == expected


def test_the_sieve_stays_within_its_size_and_checks_its_start():
    assert sieve_safe_prime(2**128 // 24 * 24 - 1) is None
    for start in (2**100 // 24 * 24 + 7, 2**100 // 24 * 24 + 11, 23):
        with pytest.raises(ValueError, match="out of range"):
            sieve_safe_prime(start)


def test_safe_primes():
    primes = safe_primes(200, 3)
    assert len(set(primes)) == 3
    assert all(p >> 198 == 3 and gmpy2.is_prime(p) and gmpy2.is_prime(p // 2) for p in primes)


def test_is_safe_prime_needs_both_numbers_prime():
    candidates = range(2**70 // 24 * 24 + 23, 2**70 + 24 * 1500, 24)
    expected = [p for p in candidates if gmpy2.is_prime(p) and gmpy2.is_prime(p // 2)]
    tried = [p for p in candidates if gmpy2.is_prime(p) or gmpy2.is_prime(p // 2)]
    assert expected
    assert list(filter(is_safe_prime, tried)) == expected
