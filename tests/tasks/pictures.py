"""Making pictures' files, and looking at what is stored of them."""

import struct
import zlib
from io import BytesIO

import numpy as np
import tifffile
from PIL import Image

from games.tasks.images import make_picture


def saved(image, kind="PNG", **options):
    output = BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def tiff(values, *more_pages, **options):
    """Each further page is its values and its options."""
    output = BytesIO()
    file_options = {key: options.pop(key) for key in ("bigtiff", "byteorder") if key in options}
    with tifffile.TiffWriter(output, **file_options) as writer:
        for page, how in ((values, options), *more_pages):
            writer.write(page, **how)
    return output.getvalue()


def with_tags(content, **tags):
    """A TIFF whose first page claims other values."""
    file = BytesIO(content)
    with tifffile.TiffFile(file) as opened:
        for name, value in tags.items():
            opened.pages[0].tags[name].overwrite(value)
    return file.getvalue()


def deep_png(values):
    """Pillow cannot write 16-bit colour."""
    height, width, bands = values.shape
    head = struct.pack(">IIBBxxx", width, height, 16, {2: 4, 3: 2, 4: 6}[bands])
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    chunks = (b"IHDR" + head, b"IDAT" + zlib.compress(rows), b"IEND")
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def blob(width=10, at=(32, 32), size=64):
    """It rises from 0 to 1."""
    y, x = np.mgrid[:size, :size]
    return np.exp(-((x - at[0]) ** 2 + (y - at[1]) ** 2) / (2 * width**2))


def noise(size=64):
    return np.random.default_rng(0).normal(size=(size, size))


def u16(values):
    return np.round(values).astype(np.uint16)


def pixels(jpeg, mode="L"):
    return np.asarray(Image.open(BytesIO(jpeg)).convert(mode), int)


def shown(content, mode="L"):
    return pixels(make_picture(content).jpeg, mode)


def assert_alike(one, other, within=3):
    assert one.shape == other.shape
    assert abs(one - other).mean() < within
