"""Points are known multiples of G, so that py_ecc can check a whole batch with one multiplication."""

import pytest

from accumulators import DecodeError
from accumulators._native import curve
from accumulators.groups.bls12_381 import G1, G2, G1Vector, Scalars, pairings_cancel_var
from accumulators.schemes.bilinear.tree import all_witnesses
from tests import oracles
from tests.oracles import R

G, H = G1.generator(), G2.generator()
Z = 0xD201000000010000
EXTREMES = [0, 1, 2, R - 1, R - 2, Z, Z**2, Z**2 - 1, Z**2 + 1, 2**128 - 1, 2**128, 2**254, (R + 1) // 2]


def points(logs):
    """By blst's own multiplication, which the vectors and py_ecc check."""
    return G1Vector.of(*(G * Scalars.of(k) for k in logs))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def randoms(rng, n):
    return [rng.randrange(R) for _ in range(n)]


def test_single_multiplications(rng):
    for k in [*EXTREMES[:4], *randoms(rng, 2)]:
        assert bytes(G * Scalars.of(k)) == oracles.g1(k)
        assert bytes(H * Scalars.of(k)) == oracles.g2(k)


@pytest.mark.parametrize("n", [0, 9, 300, 600, 1100])
def test_multiples(n, rng):
    # With these, the last window's addition is a doubling, at each width in use.
    doubling = [2 * d * 2**low % R for low in (248, 252, 255) for d in (1, 3, 7, -1)]
    for ks in (randoms(rng, n), (EXTREMES + doubling + randoms(rng, n))[:n]):
        assert bytes((G * Scalars.of(5)).multiples(Scalars.of(*ks))) == bytes(points(5 * k for k in ks))


def test_multiples_of_the_identity():
    assert not any(G1.identity().multiples(Scalars.of(*range(20))))


@pytest.mark.parametrize("n", [0, 1, 3, 4, 13, 100, 1500])
@pytest.mark.parametrize("bits", [128, 255])
def test_msm(n, bits, rng):
    logs, ks = randoms(rng, n), [k % 2**bits for k in (EXTREMES[::-1] + randoms(rng, n))[:n]]
    assert bytes(points(logs).dot_var(Scalars.of(*ks))) == oracles.g1(dot(logs, ks))


@pytest.mark.parametrize("logs", [[7] * 40, [7, -7] * 20, [0] * 40, [0, 1, -1, 2, Z**2] * 8])
def test_msm_with_equal_opposite_and_identity_points(logs, rng):
    for ks in ([rng.randrange(R)] * 40, [0] * 40, [rng.choice(EXTREMES) for _ in range(40)]):
        assert bytes(points(logs).dot_var(Scalars.of(*ks))) == oracles.g1(dot(logs, ks))


def test_addition_is_complete():
    a, b = zip(*[(x, y) for x in (0, 1, -1, 2, 9) for y in (0, 1, -1, 2, 5)], strict=True)
    for sign in (1, -1):
        total = curve.add_var(points(a).affine, points(b).affine, subtract=sign < 0)
        assert total == points(x + sign * y for x, y in zip(a, b, strict=True)).affine


@pytest.mark.parametrize(("n", "outputs", "terms"), [(1, 1, 1), (30, 1, 1), (3, 5, 4), (2, 20, 19)])
def test_combine(n, outputs, terms, rng):
    logs = [[rng.choice([0, 3, -3, *randoms(rng, 5)]) for _ in range(terms)] for _ in range(n)]
    rows = [
        (group, [rng.choice(EXTREMES + randoms(rng, 20)) for _ in group])
        for group in logs
        for _ in range(outputs)
    ]
    bases, ks = points(k for group in logs for k in group), Scalars.of(*(k for _, row in rows for k in row))
    assert (
        curve.combine_var(bases.affine, ks.data, terms, outputs) == points(dot(*row) for row in rows).affine
    )


@pytest.mark.parametrize(("n", "others"), [(2, 0), (20, 3), (75, 0), (5, 70)])
def test_witness_tree(n, others, rng):
    s, roots, cofactor = rng.randrange(R), randoms(rng, n), [*randoms(rng, others), 1]
    powers = points(pow(s, i, R) for i in range(n + others + 1))
    total = oracles.evaluate(cofactor, s) * oracles.product(s + y for y in roots)
    expected = points(total * pow(s + y, -1, R) for y in roots)
    assert all_witnesses(powers, Scalars.of(*cofactor), Scalars.of(*roots)) == expected.affine


@pytest.mark.parametrize("n", [3, 50])
def test_decompression_accepts_only_canonical_points_of_the_subgroup(n, rng):
    good = points([0, *randoms(rng, n)])
    assert G1Vector.from_bytes(bytes(good)) == good
    small = next(p for k in range(1, 99) if int.from_bytes(p := oracles.g1(k)) % 2**381 + oracles.P < 2**381)
    for bad, cause in [
        (oracles.OFF_CURVE, "not on the curve"),
        (oracles.OUTSIDE_SUBGROUP, "outside the group"),
        (oracles.compressed_x(0), "outside the group"),
        ((int.from_bytes(small) + oracles.P).to_bytes(48), "not an encoded"),
        (bytes([small[0] & 0x7F]) + small[1:], "not an encoded"),
        (bytes([small[0] | 0x40]) + small[1:], "not an encoded"),
        (b"\xe0" + bytes(47), "not an encoded"),
    ]:
        for data in (bad + bytes(good), bytes(good) + bad):
            with pytest.raises(DecodeError, match=cause):
                G1Vector.from_bytes(data)


def test_decompression_refuses_a_good_point_plus_one_of_small_order():
    from py_ecc.bls.g2_primitives import G1_to_pubkey, pubkey_to_G1
    from py_ecc.optimized_bls12_381 import add, is_inf, multiply

    cofactor, outsider = (Z + 1) ** 2 // 3, pubkey_to_G1(oracles.OUTSIDE_SUBGROUP)
    torsion = [multiply(outsider, R * cofactor // order) for order in (3, 11**2, 10177**2)]
    assert not all(map(is_inf, torsion))
    for point in (t for t in torsion if not is_inf(t)):
        for bad in (point, add(point, pubkey_to_G1(oracles.g1(5)))):
            with pytest.raises(DecodeError, match="outside the group"):
                G1Vector.from_bytes(bytes(points(range(40))) + G1_to_pubkey(bad))


def test_a_pair_with_an_identity_counts_as_one_and_hides_nothing():
    true = [(G * Scalars.of(6), H * Scalars.of(7)), (G * Scalars.of(-42), H)]
    false = [true[0], (G * Scalars.of(-41), H)]
    for extra in ([], [(G, G2.identity())], [(G1.identity(), H)], [(G1.identity(), G2.identity())]):
        assert pairings_cancel_var(*extra)
        assert pairings_cancel_var(*true, *extra)
        assert not pairings_cancel_var(*extra, *false)
