import zlib
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from games.tasks.images import make_picture
from games.tasks.items import ItemError
from tests.tasks.pictures import assert_alike, blob, deep_png, saved, shown, tiff, u16, with_tags

# It has no symmetry and no square shape, so that any mix-up of axes or bands shows.
SCENE = np.dstack([blob(9, (15, 12)), blob(7, (40, 20)), blob(12, (28, 30))])[:40, :56]
BYTES = np.round(255 * SCENE).astype(np.uint8)
PHOTO, TWELVE_BITS = Image.fromarray(BYTES), u16(4000 * SCENE)
FOUR_BANDS = np.dstack([TWELVE_BITS, TWELVE_BITS[::-1, :, 0]])


def heic(image, **options):
    output = BytesIO()
    pillow_heif.from_pillow(image).save(output, quality=95, chroma=444, **options)
    return output.getvalue()


def packed_by_libtiff(values, compression):
    """tifffile cannot write these compressions, so libtiff packs the values' bytes for it."""
    rows = Image.fromarray(values.reshape(len(values), -1).view(np.uint8))
    with tifffile.TiffFile(BytesIO(data := saved(rows, "TIFF", compression=compression))) as file:
        page = file.pages[0]
    strip = data[page.dataoffsets[0] :][: page.databytecounts[0]]
    content = tiff(iter([strip]), shape=values.shape, dtype=values.dtype, compression="zlib")
    return with_tags(content, Compression=page.compression)


COLOUR_FILES = {
    "16-bit TIFF": lambda: tiff(TWELVE_BITS),
    "big-endian BigTIFF": lambda: tiff(TWELVE_BITS, bigtiff=True, byteorder=">"),
    "8-bit BigTIFF": lambda: tiff(BYTES, bigtiff=True, byteorder=">"),
    "half floats": lambda: tiff(SCENE.astype("f2"), photometric="rgb"),
    "doubles": lambda: tiff(SCENE, photometric="rgb"),
    "Deflate strips": lambda: tiff(TWELVE_BITS, compression="zlib", predictor=2, rowsperstrip=7),
    "Deflate tiles": lambda: tiff(TWELVE_BITS, compression="zlib", predictor=2, tile=(16, 32)),
    "planes": lambda: tiff(
        TWELVE_BITS.transpose(2, 0, 1), photometric="rgb", compression="zlib", rowsperstrip=7
    ),
    "LZW": lambda: packed_by_libtiff(TWELVE_BITS, "tiff_lzw"),
    "PackBits": lambda: packed_by_libtiff(TWELVE_BITS, "packbits"),
    "LZMA": lambda: tiff(TWELVE_BITS, compression="lzma"),
    "Zstandard": lambda: packed_by_libtiff(TWELVE_BITS, "zstd"),
    "8-bit LZW": lambda: saved(PHOTO, "TIFF", compression="tiff_lzw", tiffinfo={317: 2}),
    "JPEG TIFF": lambda: saved(PHOTO.convert("YCbCr"), "TIFF", compression="jpeg", quality=95),
    "palette TIFF": lambda: saved(PHOTO.quantize(), "TIFF"),
    "CMYK TIFF": lambda: saved(PHOTO.convert("CMYK"), "TIFF"),
    "infrared band": lambda: tiff(FOUR_BANDS, photometric="minisblack", planarconfig="contig"),
    "infrared marked as alpha": lambda: tiff(FOUR_BANDS, extrasamples=["unassalpha"]),
    "8-bit extra band": lambda: tiff(np.dstack([BYTES, BYTES[..., 0]]), extrasamples=[0]),
    "16-bit PNG": lambda: deep_png(TWELVE_BITS),
    "16-bit PPM": lambda: b"P6 56 40 65535\n" + TWELVE_BITS.astype(">u2").tobytes(),
    "HEIC": lambda: heic(PHOTO),
    **{
        kind: lambda kind=kind: saved(PHOTO, kind, quality=95)
        for kind in ("JPEG", "PNG", "GIF", "WEBP", "BMP", "AVIF", "JPEG2000", "PPM")
    },
}


@pytest.mark.parametrize("name", COLOUR_FILES)
def test_every_format_gives_the_same_picture(name):
    assert_alike(shown(COLOUR_FILES[name](), "RGB"), BYTES, within=5)  # A palette loses the most.


GREY = TWELVE_BITS[..., 0].copy()
FLOATS = Image.fromarray(GREY.astype("f4"))
GREY_FILES = {
    "PNG": lambda: saved(Image.fromarray(GREY)),
    "PNG with alpha": lambda: deep_png(np.dstack([GREY, np.full_like(GREY, 65535)])),
    "PGM": lambda: saved(Image.fromarray(GREY), "PPM"),
    "JPEG 2000": lambda: saved(Image.fromarray(GREY), "JPEG2000"),
    "white is zero": lambda: tiff(65535 - GREY, photometric="miniswhite"),
    "8 bits, white is zero": lambda: tiff(255 - BYTES[..., 0], photometric="miniswhite"),
    "16-bit palette": lambda: tiff(
        GREY, photometric="palette", colormap=u16([np.minimum(np.arange(65536) * 16.38, 65535)] * 3)
    ),
    "floats with integers' predictor": lambda: saved(
        FLOATS, "TIFF", compression="tiff_lzw", tiffinfo={317: 2}
    ),
    "floats' predictor": lambda: saved(FLOATS, "TIFF", compression="tiff_lzw", tiffinfo={317: 3}),
}


@pytest.mark.parametrize("name", GREY_FILES)
def test_every_format_of_greys_gives_the_same_picture(name):
    assert_alike(shown(GREY_FILES[name]()), BYTES[..., 0])


@pytest.mark.parametrize("write", [tiff, deep_png])
def test_real_opacity_is_kept_at_16_bits(write):
    alpha = np.full_like(GREY, 65535)
    alpha[:, 48:] = 0
    colours = shown(write(np.dstack([TWELVE_BITS, alpha])), "RGB")
    assert_alike(colours[:, :48], BYTES[:, :48])
    assert colours[:, 48:].min() > 245


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_format_is_turned_upright(orientation):
    tagged = PHOTO.copy()
    tagged.getexif()[ExifTags.Base.Orientation] = orientation
    exif = tagged.getexif().tobytes()
    upright = np.asarray(ImageOps.exif_transpose(tagged), int)
    for content in (
        saved(PHOTO, "JPEG", exif=exif, quality=95),
        saved(PHOTO.convert("CMYK"), "TIFF", exif=exif),
        tiff(TWELVE_BITS, extratags=[(ExifTags.Base.Orientation, "H", 1, orientation, True)]),
        heic(PHOTO, exif=exif),
    ):
        assert_alike(shown(content, "RGB"), upright)


def test_a_colour_profile_is_applied_in_heic_and_tiff():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    for content in (heic(PHOTO, icc_profile=swapped), tiff(BYTES, iccprofile=swapped)):
        assert_alike(shown(content, "RGB"), BYTES[..., ::-1])


def test_odd_tags_do_not_stop_a_picture():
    history = PngImagePlugin.PngInfo()
    history.add_itxt("XML:com.adobe.xmp", "edited " * 500_000, zip=True)
    assert_alike(shown(saved(PHOTO, pnginfo=history), "RGB"), BYTES)
    assert_alike(shown(saved(PHOTO, exif=b"Exif\0\0nonsense"), "RGB"), BYTES)
    # Beside the orientation, the resolution is text where a number belongs.
    tags = bytes.fromhex("0002 011200030000000100060000 011a00020000000261000000 00000000")
    content = saved(PHOTO, "JPEG", exif=b"Exif\0\0MM\0*\0\0\0\x08" + tags, quality=95)
    assert_alike(shown(content, "RGB"), np.rot90(BYTES, -1))


STACK = np.stack([GREY, GREY[::-1]])
MORE = {"save_all": True, "append_images": [ImageOps.flip(PHOTO)]}


def written(values, **options):
    output = BytesIO()
    tifffile.imwrite(output, values, **options)
    return output.getvalue()


@pytest.mark.parametrize(
    ("write", "has_more"),
    [
        pytest.param(lambda: saved(PHOTO, "GIF", **MORE), True, id="GIF"),
        pytest.param(lambda: saved(PHOTO, "PNG", **MORE), True, id="APNG"),
        pytest.param(lambda: saved(PHOTO, "TIFF", **MORE), True, id="pages"),
        pytest.param(lambda: written(STACK, ome=True), True, id="OME"),
        pytest.param(lambda: written(STACK, imagej=True, truncate=True), True, id="ImageJ"),
        pytest.param(lambda: written(STACK, volumetric=True, tile=(16, 16)), True, id="volume"),
        pytest.param(lambda: saved(PHOTO, "MPO", quality=95, **MORE), False, id="phone's MPO"),
        pytest.param(lambda: tiff(GREY, (GREY[::2, ::2], {})), False, id="pyramid"),
        pytest.param(lambda: tiff(GREY, (GREY[:9], {})), True, id="a page of another shape"),
        pytest.param(lambda: tiff(BYTES[::8, ::8], (GREY, {})), False, id="thumbnail first"),
        pytest.param(lambda: tiff(GREY, (GREY, {"subfiletype": 1})), False, id="marked preview"),
    ],
)
def test_the_first_full_frame_is_shown_and_only_real_frames_are_counted(write, has_more):
    content = write()
    assert make_picture(content).has_more_frames == has_more
    assert_alike(shown(content, "RGB")[..., 0], BYTES[..., 0])


def raw_under_a_preview():
    sensor = tiff(BYTES[::8, ::8], (GREY, {"photometric": "minisblack"}), subifds=1, subfiletype=1)
    grey, mosaic = (bytes.fromhex(f"0601030001000000{code}") for code in ("0100", "2380"))
    return sensor.replace(grey, mosaic)


@pytest.mark.parametrize(
    ("write", "advice"),
    [
        (lambda: tiff(BYTES, extratags=[(50706, "B", 4, (1, 4, 0, 0), True)]), "RAW file: export"),
        (raw_under_a_preview, "RAW file: export"),
        (lambda: b"II*\0\x10\0\0\0CR\2\0", "RAW file: export"),
        (lambda: b"\0\0\0\x18ftypcrx \0\0\0\1", "RAW file: export"),
        (lambda: b"FUJIFILMCCD-RAW 0201", "RAW file: export"),
        (lambda: tiff(BYTES[::8, ::8], (GREY, {}), subifds=1, subfiletype=1), "only previews"),
        (lambda: b"SIMPLE  =                    T".ljust(2880), "FITS file: save it as TIFF"),
        (lambda: with_tags(tiff(GREY), Compression=34887), r"\(LERC\) is not read"),
        (lambda: with_tags(tiff(GREY), BitsPerSample=14), "save it with 8 or 16 bits"),
        (lambda: tiff(GREY.astype("c8")), "complex numbers"),
        (lambda: tiff(GREY)[:3000], "damaged"),
        (lambda: tiff(GREY, compression="zlib")[:-200], "damaged"),
        (lambda: deep_png(TWELVE_BITS)[:-2000], "damaged"),
        (lambda: heic(PHOTO)[:-200], "damaged"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_advice(write, advice):
    with pytest.raises(ItemError, match=advice):
        make_picture(write())


def test_a_fax_and_12_packed_bits_are_read():
    ink = PHOTO.getchannel("R").convert("1", dither=Image.Dither.NONE)
    assert_alike(shown(saved(ink, "TIFF", compression="group4")), 255 * np.asarray(ink))
    bits = np.unpackbits(GREY.astype(">u2")[..., None].view(np.uint8), axis=2)[..., 4:]
    packed = tiff(np.packbits(bits).reshape(len(GREY), -1))
    assert_alike(shown(with_tags(packed, BitsPerSample=12, ImageWidth=56)), BYTES[..., 0])


def test_a_stack_that_is_cut_short_gives_its_first_page():
    content = tiff(GREY, (GREY, {}))
    assert_alike(shown(content[: -GREY.nbytes - 150]), BYTES[..., 0])


def test_a_strip_is_unpacked_no_further_than_its_picture():
    strip = zlib.compress(GREY.tobytes() + bytes(5_000_000))[:-100]  # Its end is never reached.
    content = tiff(iter([strip]), shape=GREY.shape, dtype=GREY.dtype, compression="zlib")
    assert_alike(shown(content), BYTES[..., 0])
