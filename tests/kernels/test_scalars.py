import pytest

from accumulators import threads
from accumulators.groups import polynomials
from accumulators.groups.bls12_381 import Scalars
from tests.oracles import R, evaluate, product


def sample(rng, n):
    """Random scalars with the extremes among them."""
    return [rng.choice([0, 1, R - 1]) if rng.random() < 0.1 else rng.randrange(R) for _ in range(n)]


def test_vector_arithmetic(rng):
    a, b, c = sample(rng, 40), [rng.randrange(1, R) for _ in range(40)], rng.randrange(R)
    A, B, C = Scalars.of(*a), Scalars.of(*b), Scalars.of(c)
    pairs = list(zip(a, b, strict=True))
    assert list(A + B) == [(x + y) % R for x, y in pairs]
    assert list(A - B) == [(x - y) % R for x, y in pairs]
    assert list(A * B) == [x * y % R for x, y in pairs]
    assert list(A * C) == [x * c % R for x in a]
    assert list(C / B) == [c * pow(y, -1, R) % R for y in b]
    assert list(A.sum().join(B.product())) == [sum(a) % R, product(b)]
    assert list(-A.backwards()) == [-x % R for x in reversed(a)]
    assert list(B.running_products()) == [product(b[:i]) for i in range(41)]
    assert list(C.powers(5)) == [pow(c, i, R) for i in range(5)]
    with pytest.raises(ValueError, match="bytes are not"):
        A + Scalars.of(1, 2, 3)


def test_random_weights_have_128_fresh_bits():
    weights = [*Scalars.random_weights(50), *Scalars.random_weights(50)]
    assert len(set(weights)) == 100
    assert max(weights).bit_length() == 128


@pytest.mark.parametrize("n", [0, 1, 7, 8, 16, 17, 63, 64, 65, 128, 129, 300, 1024, 2500])
@pytest.mark.parametrize("workers", [1, 3])
def test_from_roots(n, workers, rng):
    roots, x = sample(rng, n), rng.randrange(R)
    with threads(workers):
        f = list(polynomials.from_roots(Scalars.of(*roots)))
    assert len(f) == n + 1
    assert max(f) < R
    assert evaluate(f, x) == product(x + y for y in roots)


@pytest.mark.parametrize("lengths", [(1, 1), (1, 65), (33, 33), (64, 2), (65, 65), (100, 300)])
def test_multiply_and_divide(lengths, rng):
    (f, g), x, z = (sample(rng, n) for n in lengths), rng.randrange(R), rng.randrange(R)
    h = polynomials.multiply(Scalars.of(*f), Scalars.of(*g))
    assert len(h) == sum(lengths) - 1
    assert evaluate(h, x) == evaluate(f, x) * evaluate(g, x) % R
    q = polynomials.quotient(h, Scalars.of(z))
    assert evaluate(q, x) * (x - z) % R == (evaluate(h, x) - evaluate(h, z)) % R


@pytest.mark.parametrize(("coefficients", "points"), [(0, 0), (5, 5), (129, 129), (7, 200), (600, 600)])
def test_evaluation_at_many_points(coefficients, points, rng):
    h, xs = sample(rng, coefficients), sample(rng, points)
    assert list(polynomials.evaluate(Scalars.of(*h), Scalars.of(*xs))) == [evaluate(h, x) for x in xs]
