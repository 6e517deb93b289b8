import itertools

import pytest

from accumulators import bilinear
from accumulators.testing import check_scheme
from tests.schemes import HashList

counter = itertools.count()


def broken(**methods):
    return type("Broken", (HashList,), methods)


@pytest.mark.parametrize("scheme", [HashList, bilinear.PublicKey, bilinear.SecretKey])
def test_a_class_is_enough(scheme):
    check_scheme(scheme)


@pytest.mark.parametrize(
    ("scheme", "rule"),
    [
        (broken(check=lambda *_: True), "must not verify"),
        (broken(check=lambda *_: False), "must verify"),
        (
            broken(check=lambda self, digest, x, w: HashList.check(self, self.digest([w]), x, w)),
            "set without x",
        ),
        (broken(check=lambda self, digest, x, w: w == b"" or HashList.check(self, digest, x, w)), "made-up"),
        (broken(digest=lambda *_: b"constant"), "must verify|must change"),
        (broken(digest=lambda *_: b"%d" % next(counter)), "set alone"),
        (broken(needs_sorted_elements=False), "set alone"),
        (broken(build=lambda self, xs: HashList.build(self, xs[:3])), "must change"),
        (broken(check_many=lambda *_: True), "verify_many must reject"),
        (broken(check_subset=lambda *_: True), "subset with a non-member"),
        (broken(generate=classmethod(lambda cls, capacity: None)), "return a key"),
        (broken(name=""), "name"),
        (broken(apply_change=lambda self, state, change: (state, change.previous, None)), "new set's digest"),
        (broken(check_update=lambda *_: True), "altered update"),
        (broken(aggregated_witness=lambda *_: (b"",)), "aggregate must verify"),
        (
            broken(non_membership_witness=lambda *_: b"", check_non_membership=lambda *_: True),
            "member's absence",
        ),
        (broken(trapdoor=True), "without the secret"),
    ],
)
def test_each_broken_rule_is_named(scheme, rule):
    with pytest.raises(AssertionError, match=rule):
        check_scheme(scheme)


def test_a_bug_in_check_is_shown_and_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        check_scheme(broken(check=lambda *_: 1 / 0))
