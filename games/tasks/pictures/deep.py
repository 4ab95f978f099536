"""Decoding a picture of more than 8 bits whose header Pillow has read."""

from functools import partial

import numpy as np
from PIL import Image

from games.tasks.pictures.headers import Header, orientation_of
from games.tasks.pictures.levels import WORKING_MEMORY, DeepPixels


def deep_header(image: Image.Image, source: bytes, memory: int, has_more_frames: bool) -> Header:
    pixels = image.width * image.height
    if image.mode in ("RGB", "RGBA"):
        kind, memory = "uint16 x3", memory + pixels * 24
        decode = partial(_decode_colour, image, source)
    else:
        kind = "float32 x1" if image.mode == "F" else "uint16 x1"
        memory += pixels * (6 if image.mode.startswith("I;16") else 12)
        decode = partial(_decode_grey, image)
    kind = f"{image.format} {kind}"
    return Header(pixels, memory + WORKING_MEMORY, decode, kind, has_more_frames)


def _decode_grey(image: Image.Image) -> DeepPixels:
    values = np.asarray(image)[..., np.newaxis]
    if image.format == "PPM" and image.mode == "I":
        values = values.astype(np.uint16)
    deep = DeepPixels(values, no_data=image.info.get("transparency"))
    deep.profile, deep.orientation = image.info.get("icc_profile"), orientation_of(image)
    image.close()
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
