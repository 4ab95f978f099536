import re
from io import BytesIO

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image, ImageCms, ImageDraw

from games.tasks.images import MAX_SIDE, is_stored_as, make_picture, store_image
from games.tasks.items import ItemError
from tests.tasks.pictures import blob, saved, shown, u16


def served(source):
    with default_storage.open(store_image(source)) as file:
        return Image.open(BytesIO(file.read()))


def flat(value, dtype):
    return Image.fromarray(np.full((16, 16), value, dtype))


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (saved(flat(32768, np.uint16)), (128, 128, 128)),
        (saved(Image.new("CMYK", (16, 16), (0, 255, 255, 0)), "JPEG"), (255, 0, 0)),
        (saved(Image.new("RGB", (16, 16), "blue").convert("P"), "GIF"), (0, 0, 255)),
        (saved(Image.new("P", (16, 16)), transparency=0), (255, 255, 255)),
        (saved(Image.new("LA", (16, 16), (0, 0))), (255, 255, 255)),
        (saved(Image.new("1", (16, 16), 1)), (255, 255, 255)),
    ],
    ids=["16-bit", "CMYK", "palette", "clear palette", "clear grey", "bilevel"],
)
def test_every_mode_becomes_the_same_kind_of_jpeg(content, colour):
    image = served(content)
    assert (image.format, image.mode) == ("JPEG", "RGB")
    assert image.getpixel((8, 8)) == pytest.approx(colour, abs=3)


def test_floats_are_stretched_and_gaps_are_black():
    values = np.repeat([np.nan, -1.0, 0.0, 1.0], 16).astype(np.float32)
    image = served(saved(Image.fromarray(np.tile(values, (16, 1))), "TIFF"))
    greys = [image.getpixel((x, 8))[0] for x in (8, 24, 40, 56)]
    assert greys == pytest.approx([0, 0, 128, 255], abs=3)


@pytest.mark.parametrize("ink", ["white", "black"])
def test_a_drawing_on_a_clear_ground_stays_visible(ink):
    drawing = Image.new("RGBA", (32, 32))
    drawing.paste(ink, (0, 0, 16, 32))
    image = served(saved(drawing))
    assert abs(image.getpixel((4, 4))[0] - image.getpixel((28, 4))[0]) > 150


@pytest.mark.parametrize(("ink", "panel"), [("black", "white"), ("white", "black")])
def test_the_text_around_a_plots_panel_stays_readable(ink, panel):
    plot = Image.new("RGBA", (200, 200))
    plot.paste(panel, (50, 10, 190, 150))
    ImageDraw.Draw(plot).text((80, 170), "time (days)", ink)
    assert np.ptp(shown(saved(plot))[160:]) > 150


def test_black_and_white_lines_on_a_clear_ground_both_show():
    drawing = Image.new("RGBA", (200, 200))
    for top, ink in ((20, "white"), (60, "white"), (150, "black")):
        drawing.paste(ink, (20, top, 180, top + 2))
    greys = shown(saved(drawing))
    assert min(np.ptp(greys[:100]), np.ptp(greys[100:])) > 80


def test_a_picture_counts_as_flattened_only_if_its_source_had_more_to_show():
    hidden = Image.effect_noise((64, 64), 50).convert("RGBA")
    assert not make_picture(saved(hidden)).is_flattened
    hidden.putalpha(0)
    assert make_picture(saved(hidden)).is_flattened
    assert not make_picture(saved(Image.new("RGB", (64, 64), "red"))).is_flattened


def test_a_deep_picture_that_the_first_release_stored_is_known_under_a_new_secret():
    values = u16(500 + 3000 * blob())
    as_then = Image.fromarray((values * (255 / 4095)).round().astype(np.uint8))
    name = store_image(as_then)
    assert is_stored_as(name, saved(Image.fromarray(values)))
    assert not is_stored_as(name, saved(Image.fromarray(values + 100)))


def test_comments_and_profiles_are_dropped():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image = served(saved(Image.new("RGB", (9, 9)), "JPEG", comment="a cat", icc_profile=profile))
    assert all(key.startswith("jfif") for key in image.info)


def test_a_large_picture_is_shrunk_and_the_original_is_left_alone():
    original = Image.new("RGB", (2 * MAX_SIDE, 200))
    assert served(original).size == served(saved(original, "JPEG")).size == (MAX_SIDE, 100)
    assert original.width == 2 * MAX_SIDE


def test_names_say_nothing_and_never_repeat():
    content = saved(Image.new("RGB", (9, 9)))
    names = {store_image(content), store_image(content)}
    assert len(names) == 2
    assert all(re.fullmatch(r"[0-9a-f]{2}/[0-9a-f]{32}\.jpg", name) for name in names)


def test_a_file_is_known_again_even_under_a_new_secret(settings):
    red, blue = (saved(Image.new("RGB", (9, 9), colour)) for colour in ("red", "blue"))
    name = store_image(red)
    for secret in (settings.SECRET_KEY, "another"):
        settings.SECRET_KEY = secret
        assert is_stored_as(name, red)
        assert not is_stored_as(name, blue)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an image"),
        (saved(Image.new("L", (9, 9)), "EPS"), "not an image"),
        (saved(Image.effect_noise((64, 64), 50))[:900], "damaged"),
        (b"P4 13000 13000 ", "pixels"),
        (b"P4 30000 30000 ", "pixels"),
    ],
    ids=["empty", "EPS", "truncated", "huge", "more huge"],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_unusable_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(ItemError, match=cause):
        store_image(content)
