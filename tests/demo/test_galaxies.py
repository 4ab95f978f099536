import numpy as np
import pytest

from games.demo.galaxies import SHAPES, draw


def middle(picture):
    return np.asarray(picture)[124:-124, 124:-124].mean()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_seed_decides_the_picture(shape):
    assert draw(shape, 1).tobytes() == draw(shape, 1).tobytes() != draw(shape, 2).tobytes()


@pytest.mark.filterwarnings("error")  # numpy warns of a NaN, which would show as a black blot
@pytest.mark.parametrize("shape", SHAPES)
def test_the_subject_stands_out_in_the_middle_and_less_so_when_faint(shape):
    for seed in range(4):
        clear, faint = draw(shape, seed), draw(shape, seed, faint=True)
        assert middle(clear) > 1.5 * np.median(clear)
        assert middle(clear) > middle(faint) > np.median(faint)
