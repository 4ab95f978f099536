"""Decoding a picture of more than 8 bits whose header Pillow has read."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image

from games.tasks.pictures.headers import Header, orientation_of
from games.tasks.pictures.levels import WORKING_MEMORY, DeepPixels


def as_deep(
    header: Header, image: Image.Image, reopen: Callable[[], Image.Image], source: bytes
) -> Header:
    is_colour = image.mode in ("RGB", "RGBA")
    if is_colour:
        kind, pixel_bytes = "uint16 x3", 16 if image.has_transparency_data else 12
    else:
        kind = "float32 x1" if image.mode == "F" else "uint16 x1"
        pixel_bytes = 6 if image.mode.startswith("I;16") else 12
    return replace(
        header,
        kind=f"{image.format} {kind}",
        memory=header.memory + image.width * image.height * pixel_bytes + WORKING_MEMORY,
        decode=lambda: _decode_colour(reopen(), source) if is_colour else _decode_grey(reopen()),
    )


def _decode_grey(image: Image.Image) -> DeepPixels:
    values = np.asarray(image)[..., np.newaxis]
    if image.format == "PPM" and image.mode == "I":
        values = values.astype(np.uint16)
    deep = DeepPixels(values, no_data=image.info.get("transparency"))
    deep.profile, deep.orientation = image.info.get("icc_profile"), orientation_of(image)
    return deep


def _decode_colour(image: Image.Image, source: bytes) -> DeepPixels:
    """PyAV keeps all 16 bits of a colour PNG or PPM, which Pillow does not."""
    import av  # noqa: PLC0415

    has_alpha = image.has_transparency_data
    decoder = av.CodecContext.create(str(image.format).lower(), "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count = 1
    frame = decoder.decode(av.Packet(source))[0]
    values = frame.to_ndarray(format="rgba64le" if has_alpha else "rgb48le")
    deep = DeepPixels(values[..., :3], alpha=values[..., 3] if has_alpha else None)
    deep.profile = image.info.get("icc_profile")
    if "exif" in image.info:  # To look for tags after the pixels, Pillow would decode those too.
        deep.orientation = orientation_of(image)
    return deep
