import numpy as np
import pytest
from PIL import Image

from games.tasks.pictures.scales import FAINT, Levels, make_scales, scale_for
from tests.tasks.pictures import assert_alike, blob, noise, saved, shown, tiff, u16


def spoiled(values, where, value):
    values = values.copy()
    values[where] = value
    return values


HILL = 200 + 60 * blob()
COUNTS = u16(30000 + 500 * blob() + 3 * noise())
STRIP = np.s_[:, 56:]


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(COUNTS, id="offset"),
        pytest.param(spoiled(spoiled(COUNTS, (3, 40), 65535), (40, 3), 0), id="hot and dead pixel"),
        pytest.param(spoiled(COUNTS, np.s_[:, 58], 60000), id="hot column"),
        pytest.param(spoiled(COUNTS, np.s_[2:4, 40:42], 60000), id="hot cluster"),
        pytest.param(spoiled(COUNTS, STRIP, 0), id="zero border"),
        pytest.param(spoiled(COUNTS, STRIP, 65535), id="white border"),
        pytest.param(spoiled(HILL, STRIP, -9999).astype("f4"), id="-9999"),
        pytest.param(spoiled(HILL, STRIP, -8888).astype("f4"), id="-8888"),
        pytest.param(spoiled(HILL, STRIP, np.finfo("f4").min).astype("f4"), id="lowest float"),
        pytest.param(spoiled(HILL, STRIP, np.finfo("f8").max), id="highest double"),
        pytest.param(spoiled(HILL, STRIP, np.nan), id="NaN"),
        pytest.param(spoiled(HILL - 230, STRIP, -32768).astype("i2"), id="signed"),
        pytest.param((2_000_000_000 + 100 * blob()).astype("i4"), id="32 bits"),
        pytest.param((100 * blob() - 50).astype("i1"), id="signed bytes"),
        pytest.param((1e-12 * HILL).astype("f4"), id="tiny"),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_nothing_flattens_a_blob(values):
    greys = shown(tiff(values))
    assert greys[32, 32] - greys[4, 4] > 150
    assert greys[32, 32] - greys[32, 42] > 40  # Nor is it burnt out.


def test_a_declared_no_data_value_is_black_and_left_out():
    values = spoiled(HILL, STRIP, 1234.56).astype("f4")
    greys = shown(tiff(values, extratags=[(42113, "s", 0, "1234.56", True)]))
    assert (greys[32, 32], greys[32, 60]) == pytest.approx((255, 0), abs=5)


@pytest.mark.parametrize("grain", [0, 10])
@pytest.mark.parametrize("side", [1, 3])
def test_a_few_stars_stand_out_from_a_dark_field(side, grain):
    values = 500 + grain * noise(600)
    for at in (101, 302, 503):
        values[at : at + side, at : at + side] = 4000
    greys = shown(tiff(u16(values)))
    assert min(greys[at, at] for at in (101, 302, 503)) > 200
    assert greys.mean() < 64


def test_a_saturated_star_does_not_hide_a_galaxy():
    galaxy, star = blob(20, (100, 100), 200), blob(1, (20, 20), 200)
    greys = shown(tiff(u16(1000 + 5 * noise(200) + 300 * galaxy + 60000 * star)))
    assert greys[100, 100] - greys[190, 190] > 80


def test_a_photo_of_16_bits_looks_as_it_does_in_8():
    photo = (40 + 170 * blob(20)).astype(np.uint8)
    assert_alike(shown(tiff(u16(photo * 257.0))), shown(saved(Image.fromarray(photo))), within=1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2)])
@pytest.mark.parametrize("value", [np.nan, 0, 7])
def test_a_picture_with_next_to_nothing_in_it_is_still_a_picture(shape, value):
    values = value * np.arange(np.prod(shape), dtype="f4").reshape(shape)
    assert shown(tiff(values)).shape == shape


def levels(low, high, has_signal=True):
    return Levels(low, low + (high - low) / 10, high, 65535, has_signal)


def test_like_pictures_share_a_straight_line():
    (scale,) = make_scales([levels(100, 1100), levels(100, 600), levels(100, 110, False)])
    assert [scale.grey(value) for value in (0, 350, 600, 5000)] == pytest.approx(
        [0, 64, 127, 255], abs=1
    )


def test_pictures_at_far_offsets_are_all_clear_and_keep_their_order():
    pictures = [levels(low, low + 300) for low in (1000, 5000, 20000)]
    (scale,) = make_scales(pictures)
    assert min(map(scale.contrast, pictures)) > 64
    assert scale.grey(1300) < scale.grey(5000) < scale.grey(20000)


@pytest.mark.parametrize("seed", range(20))
def test_each_picture_of_any_sample_gets_a_scale_that_shows_it(seed):
    rng = np.random.default_rng(seed)
    lows, widths = 10 ** rng.uniform(0, 4.5, (2, rng.integers(1, 64)))
    pictures = [levels(low, low + width) for low, width in zip(lows, widths, strict=True)]
    scales = make_scales(pictures)
    assert all(sorted(scale.greys) == scale.greys for scale in scales)
    assert min(scale_for(picture, scales).contrast(picture) for picture in pictures) >= FAINT
