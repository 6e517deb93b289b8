"""EIP-2537 and RFC 9380."""

import hashlib
import json

import pytest
from py_ecc.bls.hash import expand_message_xmd

from accumulators import DecodeError
from accumulators._native import curve, hashing
from accumulators.groups.bls12_381 import G1, G2, G1Vector, Scalars, pairings_cancel_var
from tests import oracles

GROUPS = {"G1": G1, "G2": G2}


def cases(vectors, name):
    return json.loads((vectors / "bls12-381" / "eip-2537" / f"{name}_bls.json").read_text())


def compress(coordinates):
    """From x and y, each with its real part first. The library reads only the compressed form."""
    x, y = coordinates[: len(coordinates) // 2][::-1], coordinates[len(coordinates) // 2 :][::-1]
    flags = 0xC0 if not any(coordinates) else 0xA0 if y > [-c % oracles.P for c in y] else 0x80
    data = b"".join(c.to_bytes(48) for c in x)
    return bytes([data[0] | flags]) + data[1:]


def point(group, data):
    return group.from_bytes(compress([int.from_bytes(data[i : i + 64]) for i in range(0, len(data), 64)]))


def terms(group, data):
    size = 128 * group.group
    parts = [data[i : i + size + 32] for i in range(0, len(data), size + 32)]
    return [point(group, p[:size]) for p in parts], Scalars.of(*(int.from_bytes(p[size:]) for p in parts))


def pairs(data):
    return [
        (point(G1, data[i : i + 128]), point(G2, data[i + 128 : i + 384])) for i in range(0, len(data), 384)
    ]


@pytest.mark.parametrize("name", GROUPS)
def test_addition(vectors, name):
    group, size = GROUPS[name], 128 * GROUPS[name].group
    for case in cases(vectors, f"add_{name}"):
        data, expected = bytes.fromhex(case["Input"]), bytes.fromhex(case["Expected"])
        if "not_in_correct_subgroup" in case["Name"]:  # The EIP adds these; the library never holds them.
            with pytest.raises(DecodeError, match="outside the group"):
                point(group, data[:size]), point(group, data[size:])
            continue
        a, b = point(group, data[:size]), point(group, data[size:])
        assert group.sum([a, b], Scalars.of(1, 1)) == point(group, expected), case["Name"]
        if group is G1:
            assert curve.add_var(a.affine, b.affine) == point(G1, expected).affine, case["Name"]


@pytest.mark.parametrize("operation", ["mul", "msm"])
@pytest.mark.parametrize("name", GROUPS)
def test_multiplication(vectors, name, operation):
    group = GROUPS[name]
    for case in cases(vectors, f"{operation}_{name}"):
        (points, ks), expected = (
            terms(group, bytes.fromhex(case["Input"])),
            point(group, bytes.fromhex(case["Expected"])),
        )
        assert group.sum(points, ks) == expected, case["Name"]
        if group is G1:
            vector = G1Vector.of(*points)
            assert vector.dot_var(ks) == expected, case["Name"]
            assert curve.combine_var(vector.affine, ks.data, len(ks), 1) == expected.affine, case["Name"]
        if group is G1 and operation == "mul":
            assert set(points[0].multiples(ks.join(*[ks] * 9))) == {expected}, case["Name"]


def test_pairings(vectors):
    for case in cases(vectors, "pairing_check"):
        assert pairings_cancel_var(*pairs(bytes.fromhex(case["Input"]))) == int(case["Expected"], 16), case[
            "Name"
        ]


@pytest.mark.parametrize("name", ["mul_G1", "mul_G2", "msm_G1", "msm_G2", "pairing_check"])
def test_points_outside_the_subgroup_are_refused(vectors, name):
    """The other failures concern the EIP's own framing, or a y that compression does not carry."""
    refused = [case for case in cases(vectors, f"fail-{name}") if "subgroup" in case["ExpectedError"]]
    assert refused
    for case in refused:
        data = bytes.fromhex(case["Input"])
        with pytest.raises(DecodeError, match="outside the group"):
            pairs(data) if name == "pairing_check" else terms(GROUPS[name[-2:]], data)


@pytest.mark.parametrize("name", GROUPS)
def test_hash_to_curve(vectors, name):
    suite = json.loads(
        (vectors / "bls12-381" / "rfc9380" / f"BLS12381{name}_XMD_SHA-256_SSWU_RO_.json").read_text()
    )
    for case in suite["vectors"]:
        expected = compress([int(c, 16) for axis in "xy" for c in case["P"][axis].split(",")])
        assert bytes(GROUPS[name].hash(case["msg"].encode(), suite["dst"].encode())) == expected


def test_expand_message(vectors):
    """The vectors have no 48-byte case, so they check the oracle, and the oracle checks the library."""
    suite = json.loads((vectors / "bls12-381" / "rfc9380" / "expand_message_xmd_SHA256_38.json").read_text())
    tag = suite["DST"].encode()
    for case in suite["tests"]:
        message, length = case["msg"].encode(), int(case["len_in_bytes"], 16)
        assert expand_message_xmd(message, tag, length, hashlib.sha256).hex() == case["uniform_bytes"]
        assert list(Scalars(hashing.scalars(tag, [message]))) == [oracles.hash_to_field(message, tag)]
