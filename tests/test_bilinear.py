from dataclasses import replace

import pytest
from py_ecc import optimized_bls12_381 as ecc
from py_ecc.bls.g2_primitives import pubkey_to_G1, signature_to_G2

from accumulators import Accumulator, CapacityError, DecodeError, UpdateError, bilinear, dumps, loads
from accumulators.schemes.bilinear import tree as bilinear_tree
from tests import oracles
from tests.oracles import IDENTITY, R, g1, product, scalar

PEOPLE = ["alice", "bob", 42, b"\xff", -7]


def f(xs, at):
    return product(at + scalar(x) for x in xs)


def challenge(s, V, W, subset):
    elements = b"".join(bytes([len(x)]) + x for x in sorted(map(oracles.encode, subset)))
    return oracles.hash_to_field(oracles.g2(s) + g1(V) + g1(W) + elements, b"accumulators/subset/v1")


@pytest.mark.parametrize("half", ["secret", "public"])
def test_results_follow_the_definition(bilinear_key, half):
    s, subset = bilinear_key.secret, PEOPLE[:3]
    acc = Accumulator(bilinear_key if half == "secret" else bilinear_key.public, PEOPLE)
    assert bytes(acc.digest) == g1(f(PEOPLE, s))
    for x, w in acc.witnesses().items():
        assert bytes(w) == g1(f([y for y in PEOPLE if y != x], s))
    W = f(PEOPLE[3:], s)
    z = challenge(s, f(PEOPLE, s), W, subset)
    assert bytes(acc.subset_witness(subset)) == g1(W) + g1(
        W * (f(subset, s) - f(subset, z)) * pow(s - z, -1, R)
    )


def test_py_ecc_verifies_a_witness_from_public_data(bilinear_key):
    acc = Accumulator(bilinear_key.public, PEOPLE)
    V, W = pubkey_to_G1(bytes(acc.digest)), pubkey_to_G1(bytes(acc.witness("bob")))
    S = signature_to_G2(bytes(bilinear_key.public.S))
    left = ecc.pairing(ecc.add(S, ecc.multiply(ecc.G2, scalar("bob"))), W, final_exponentiate=False)
    assert (
        ecc.final_exponentiate(left * ecc.pairing(ecc.G2, ecc.neg(V), final_exponentiate=False))
        == ecc.FQ12.one()
    )


def test_capacity_binds_the_public_key_only():
    key = bilinear.generate_key(capacity=2)
    assert [bytes(power) for power in key.public.powers] == [g1(key.secret**i) for i in range(3)]
    assert Accumulator(key.public, [1, 2, 2]).digest == Accumulator(key, [1, 2]).digest
    large = Accumulator(key, range(50))
    assert key.public.verifier.verify_many(large.digest, large.witnesses(executor=object()))
    assert key.public.verifier.verify_subset(large.digest, range(40), large.subset_witness(range(40)))
    for attempt in (lambda: Accumulator(key.public, [1, 2, 3]), large.without_secret):
        with pytest.raises(CapacityError, match="capacity is 2"):
            attempt()


@pytest.mark.parametrize(
    ("capacity", "error"), [(-1, ValueError), (2**40, ValueError), (1.5, TypeError), (True, TypeError)]
)
def test_bad_capacities(capacity, error):
    with pytest.raises(error, match="capacity"):
        bilinear.generate_key(capacity)


def test_a_verifier_key_is_small(bilinear_key):
    assert len(dumps(bilinear_key.public.verifier)) < 200
    assert loads(dumps(bilinear_key.public.verifier)) == bilinear_key.verifier


def test_the_tree_gives_the_same_in_small_batches(bilinear_key, monkeypatch):
    monkeypatch.setattr(bilinear_tree, "_ROOTS_AT_ONCE", 40)
    monkeypatch.setattr(bilinear_tree, "_COEFFICIENTS_AT_ONCE", 500)
    monkeypatch.setattr(bilinear_tree, "_MAX_FAN_OUT", 5)
    monkeypatch.setattr(bilinear_tree, "_plan", bilinear_tree._plan.__wrapped__)
    assert (
        Accumulator(bilinear_key.public, range(101)).witnesses()
        == Accumulator(bilinear_key, range(101)).witnesses()
    )


def test_the_identity_satisfies_every_equation_and_is_refused(bilinear_key):
    pk, zero = bilinear_key.public, bytes(96)
    V, W = bilinear.Digest.unsafe_wrap(zero), bilinear.Witness.unsafe_wrap(zero)
    assert not pk.verify(V, "eve", W)
    assert not pk.verify_many(V, {"eve": W})
    assert not pk.verify_subset(V, ["eve"], bilinear.SubsetWitness.unsafe_wrap(zero * 2))
    acc = Accumulator(pk, PEOPLE)
    assert not pk.verify_many(acc.digest, {**acc.witnesses(), "eve": W})


def test_errors_that_cancel_without_random_weights_are_caught(bilinear_key):
    s, acc = bilinear_key.secret, Accumulator(bilinear_key, ["alice", "bob"])
    a, b = s + scalar("alice"), s + scalar("bob")
    forged = {"alice": bilinear.Witness(g1(b + 5 * b)), "bob": bilinear.Witness(g1(a - 5 * a))}
    assert not bilinear_key.verify_many(acc.digest, forged)


def test_the_subset_challenge_binds_the_witness(bilinear_key):
    """Knowing z first, anyone could scale the digest into a W that opens at z for any subset."""
    s, acc = bilinear_key.secret, Accumulator(bilinear_key, PEOPLE)
    V = f(PEOPLE, s)
    z = challenge(s, V, 1, ["eve"])
    forged = bilinear.SubsetWitness(g1(V * pow(f(["eve"], z), -1, R)) + IDENTITY)
    assert not bilinear_key.verify_subset(acc.digest, ["eve"], forged)
    honest = bytes(acc.subset_witness(["bob", 42]))
    assert not bilinear_key.verify_subset(
        acc.digest, ["bob", 42], bilinear.SubsetWitness(honest[:48] + g1(3))
    )
    assert not bilinear_key.verify_subset(acc.digest, ["bob"], bilinear.SubsetWitness(honest))


def test_another_key_accepts_nothing(bilinear_key):
    acc, other = Accumulator(bilinear_key, PEOPLE), bilinear.generate_key(0).public
    assert not other.verify(acc.digest, "bob", acc.witness("bob"))
    assert not other.verify_many(acc.digest, acc.witnesses())


@pytest.mark.parametrize("point", [oracles.OFF_CURVE, oracles.OUTSIDE_SUBGROUP, bytes(48), bytes(96)])
def test_no_value_holds_an_invalid_point(point):
    for kind, data in [
        (bilinear.Digest, point),
        (bilinear.Witness, point),
        (bilinear.SubsetWitness, g1(1) + point),
    ]:
        with pytest.raises(DecodeError):
            kind(data)


def test_the_identity_does_not_decode():
    for kind, data in [(bilinear.Digest, IDENTITY), (bilinear.SubsetWitness, IDENTITY + g1(1))]:
        with pytest.raises(DecodeError, match="identity"):
            kind(data)


def test_damaged_powers_are_refused():
    good = dumps(bilinear.generate_key(40).public)
    head, a, b = good[:-96], good[-96:-48], good[-48:]
    foreign = dumps(bilinear.generate_key(40).public)
    for data, cause in [
        (head + b + a, "successive powers"),
        (head + a + IDENTITY, "successive powers"),
        (good[: -40 * 48] + foreign[-40 * 48 :], "successive powers"),
        (head + a + oracles.OUTSIDE_SUBGROUP, "outside the group"),
        (good[: -40 * 48 - 97] + b"\xc0" + bytes(95) + b"\x28" + IDENTITY * 40, "secret is 0"),
        (head + a, "truncated"),
        (b"<!DOCTYPE html><title>404 Not Found</title>", "does not come from dumps"),
    ]:
        with pytest.raises(DecodeError, match=cause):
            loads(data)
    assert dumps(loads(good)) == good


@pytest.mark.parametrize("half", ["secret", "public"])
@pytest.mark.parametrize("batch", [3, 45])
def test_absence_and_update_points_follow_their_definitions(bilinear_key, half, batch):
    s, y, added = bilinear_key.secret, scalar("eve"), list(range(100, 100 + batch))
    acc = Accumulator(bilinear_key if half == "secret" else bilinear_key.public, PEOPLE)
    v = f(PEOPLE, -y)
    assert bytes(acc.non_membership_witness("eve")) == g1(
        (f(PEOPLE, s) - v) * pow(s + y, -1, R)
    ) + v.to_bytes(32)

    proof, U = acc.update(add=added, remove=PEOPLE[:2]).evidence, f(PEOPLE[2:], s)
    on_the_way = [f(xs[:j], s) for xs in (PEOPLE[:2], added) for j in range(len(xs))]
    factors = on_the_way if half == "secret" else [s**j for j in range(batch)]
    assert bytes(proof.head[0]) == g1(U)
    assert bytes(proof.points) == b"".join(g1(U * factor) for factor in factors)


def test_a_members_witness_with_v_zero_is_no_absence(bilinear_key):
    acc = Accumulator(bilinear_key, PEOPLE)
    w = acc.witness("bob")
    forged = bilinear.NonMembershipWitness.unsafe_wrap(w.data + bytes(32))
    assert not bilinear_key.verify_non_membership(acc.digest, "bob", forged)
    for v in (0, R):
        with pytest.raises(DecodeError, match="non-zero scalar"):
            bilinear.NonMembershipWitness(bytes(w) + v.to_bytes(32))


def test_a_public_key_refuses_an_update_past_its_capacity():
    acc = Accumulator(bilinear.generate_key(2).public, [1, 2])
    with pytest.raises(CapacityError, match="capacity is 2"):
        acc.update(add=[3])
    assert list(acc) == [1, 2]
    assert acc.update(add=[3, 4], remove=[1, 2]).digest == Accumulator(acc.key, [3, 4]).digest


def test_damaged_update_points_never_give_a_witness(bilinear_key):
    acc = Accumulator(bilinear_key, range(9))
    w, update = acc.witness(0), acc.update(remove=range(1, 9))
    good = bytes(update.evidence)
    head, a, b, form = good[:-193], good[-193:-97], good[-97:-1], good[-1:]

    # A component of small order survives the pairing, so only the check of the result can see it.
    torsion = ecc.multiply(pubkey_to_G1(oracles.OUTSIDE_SUBGROUP), R)
    x, y = ecc.normalize(ecc.add(pubkey_to_G1(bytes(update.evidence.points[-1])), torsion))
    for data, cause in [
        (head + b + a + form, "valid witness"),
        (head + a + int(x).to_bytes(48) + int(y).to_bytes(48) + form, "outside the group"),
        (head + a + form, "do not match"),
        (head + a + b + b"\1", "valid witness"),
    ]:
        damaged = replace(update, evidence=bilinear.UpdateProof(data))
        assert not bilinear_key.verify_update(update.previous, damaged)
        with pytest.raises(UpdateError, match=cause):
            bilinear_key.refresh(0, w, [damaged])
    single = acc.update(add=["x"])
    swapped = bilinear.UpdateProof(bytes(single.evidence)[:-97] + b + form)
    assert not bilinear_key.verify_update(single.previous, replace(single, evidence=swapped))
    for data, cause in [
        (b[:-1] + bytes([b[-1] ^ 1]), "not on the curve"),
        (g1(1) + bytes(48), "not an encoded"),
    ]:
        with pytest.raises(DecodeError, match=cause):
            bilinear.UpdateProof(head + a + data + form)
    with pytest.raises(DecodeError, match="in number"):
        loads(dumps(replace(update, evidence=bilinear.UpdateProof(head + a + form))))
