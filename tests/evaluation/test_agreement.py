import pytest

from games.evaluation.report import agreement


def test_a_worked_example():
    # Chance agreement is 1/3. Of 15 pairs, 3 are alike in one, 4 in the other and 2 in both.
    found = agreement("aabbcc", "aabccc")
    assert found == pytest.approx((5 / 6, (5 / 6 - 1 / 3) / (2 / 3), (2 - 0.8) / (3.5 - 0.8)))
    assert found.difference == pytest.approx(1 / 6)


def test_rand_ignores_the_labels_names_and_kappa_does_not():
    assert agreement("aabb", "bbaa") == (0, -1, 1)


@pytest.mark.parametrize("labels", ["a", "aaa", "abc"])
def test_equal_labellings_agree_fully_however_small(labels):
    assert agreement(labels, labels) == (1, 1, 1)
