"""From a decoded picture of 8 bits to an opaque sRGB JPEG with no metadata."""

from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageChops, ImageCms, ImageFilter

# For each value of the tag Orientation, this turns a picture upright.
TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def in_common_mode(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def on_backdrop(image: Image.Image, colour: str) -> Image.Image:
    backdrop = Image.new("RGB", image.size, colour)
    backdrop.paste(image, mask=image.getchannel("A"))
    return backdrop


def choose_backdrop(image: Image.Image) -> str:
    """White, unless that would hide what is drawn. Text and lines count, if there are any."""
    alpha = image.getchannel("A")
    drawn = alpha.point(lambda opacity: 255 * (opacity > 127))
    density = drawn.filter(ImageFilter.BoxBlur(4 + max(image.size) // 50))
    strokes = ImageChops.darker(drawn, density.point(lambda share: 255 * (share < 60)))
    counts = image.convert("L").histogram(strokes if strokes.getbbox() else alpha)
    light, dark, everything = sum(counts[216:]), sum(counts[:90]), sum(counts)
    if light <= everything / 2:
        return "white"
    return "#333" if dark < everything / 20 else "#999"


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # Browsers ignore a broken profile too.
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    return image.convert("RGB")


def as_jpeg(image: Image.Image) -> bytes:
    image.info.clear()
    output = BytesIO()
    image.save(output, "JPEG", quality=88, subsampling=0)
    return output.getvalue()


def spread(image: Image.Image) -> int:
    """The most levels that any band spans."""
    return max(_spread(band.histogram()) for band in image.split())


def _spread(counts: list[int]) -> int:
    used = [level for level, count in enumerate(counts) if count]
    return used[-1] - used[0]


def glance(image: Image.Image) -> Image.Image:
    """A few thousand of its pixels, which cost next to nothing to look at."""
    return image.resize((61, 61), Image.Resampling.NEAREST)
