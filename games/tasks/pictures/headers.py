"""What a picture's file says of itself, before its pixels are decoded."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PIL import ExifTags, Image

if TYPE_CHECKING:
    from games.tasks.pictures.levels import DeepPixels

CAMERA_RAW = "it is a camera's RAW file: export it as JPEG or TIFF first"


@dataclass
class Header:
    size: tuple[int, int]
    memory: int  # Decoding and shrinking it takes about this many bytes.
    decode: Callable[[], "Image.Image | DeepPixels"]
    # Pictures of more than 8 bits have a kind, such as "TIFF uint16 x3". Like ones share a scale.
    kind: str = ""
    has_more_frames: bool = False
    has_more_bands: bool = False


def orientation_of(image: Image.Image) -> object:
    with suppress(Exception):  # Viewers show a picture whose tags are broken, too.
        return image.getexif().get(ExifTags.Base.Orientation)
    return None
