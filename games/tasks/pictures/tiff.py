"""Reading a TIFF's main page, with its values as they are, whatever their type and layout."""

import logging
import math
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from tifffile import (
    COMPRESSION,
    EXTRASAMPLE,
    FILLORDER,
    PHOTOMETRIC,
    PREDICTOR,
    TiffFile,
    TiffFileError,
    TiffPage,
    TiffPages,
)

from games.tasks.items import ItemError
from games.tasks.pictures.headers import CAMERA_RAW, Header
from games.tasks.pictures.levels import WORKING_MEMORY, DeepPixels
from games.tasks.pictures.limits import check_size

PAGES_SEEN = 16  # The main page is looked for among this many.
MAX_SEGMENTS = 50_000  # These are a page's strips or tiles.
MAX_PACKED_SEGMENT = 175_000_000  # Pillow unpacks no more bytes than this at once.
PLAIN_COLOURS = (
    PHOTOMETRIC.MINISWHITE,
    PHOTOMETRIC.MINISBLACK,
    PHOTOMETRIC.RGB,
    PHOTOMETRIC.PALETTE,
)
SENSOR_COLOURS = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
# These pack bytes, with no regard to what they mean.
BYTE_COMPRESSIONS = (
    *(COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.LZMA),
    *(COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE, COMPRESSION.ZSTD),
)
IMAGE_COMPRESSIONS = (
    *(COMPRESSION.JPEG, COMPRESSION.OJPEG),
    *(COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4),
)

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # It reports every odd tag.


def read_tiff(source: bytes, read_with_pillow: Callable[[int], Header]) -> Header:
    """Pillow gets what only it decodes, such as JPEG and CMYK, and 8-bit photos, for its speed."""
    with _open(source) as file:
        return _read_header(file, source, read_with_pillow)


@contextmanager
def _open(source: bytes) -> Iterator[TiffFile]:
    # The file and its pages refer to each other, so they would keep an open stream's bytes.
    with BytesIO(source) as stream:
        # For these makers' files, tifffile would start by reading every page.
        yield TiffFile(stream, is_lsm=False, is_ndpi=False, is_scanimage=False)


def _read_header(
    file: TiffFile, source: bytes, read_with_pillow: Callable[[int], Header]
) -> Header:
    if not (pages := _first_pages(file.pages)):
        raise ValueError("it has no page")
    if any(map(_is_camera_raw, pages)):
        raise ItemError(CAMERA_RAW)
    page, *others = _full_pages(pages)
    if page.compression not in (*BYTE_COMPRESSIONS, *IMAGE_COMPRESSIONS):
        name = getattr(page.compression, "name", page.compression)
        raise ItemError(f"this TIFF's compression ({name}) is not read: save it with Deflate")
    _check_segments(page)
    is_plain = (
        page.compression in BYTE_COMPRESSIONS
        and page.dtype is not None
        and page.bitspersample == 8 * page.dtype.itemsize
        and page.photometric in PLAIN_COLOURS
        and page.fillorder == FILLORDER.MSB2LSB
    )
    is_ordinary = (
        page.dtype == np.uint8
        and page.samplesperpixel == (3 if page.photometric == PHOTOMETRIC.RGB else 1)
        and not (file.is_bigtiff or page.is_volumetric or 0 in page.databytecounts)
    )
    if is_plain and not is_ordinary:
        header = _plain_header(page, partial(_decode, source, pages.index(page)))
    else:
        header = read_with_pillow(pages.index(page))
        header.memory += _segment_memory(page)
    # ImageJ lists only the first page of a large stack.
    stacked = max(page.imagedepth, (file.imagej_metadata or {}).get("images", 1))
    header.has_more_frames = bool(others) or stacked > 1
    return header


def _first_pages(pages: TiffPages) -> list[TiffPage]:
    found = []
    with suppress(TiffFileError):  # A broken page does not spoil those before it.
        for page in islice(pages, PAGES_SEEN):
            found.append(page.aspage())
    return found


def _is_camera_raw(page: TiffPage) -> bool:
    """Such a file starts with a preview, and keeps the sensor's values on a page under that."""
    family = [page, *(_first_pages(page.pages) if page.pages else ())]
    return page.is_dng or any(each.photometric in SENSOR_COLOURS for each in family)


def _full_pages(pages: list[TiffPage]) -> list[TiffPage]:
    """Leave out masks, thumbnails and a pyramid's smaller levels, which not all writers mark."""
    unmarked = [page for page in pages if not (page.is_reduced or page.is_mask)]
    if not unmarked and pages[0].subifds:
        raise ItemError("its pages are only previews: export the picture as a plain TIFF")
    pages = unmarked or pages
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)

    def is_smaller_copy(page: TiffPage) -> bool:
        across, down = page.imagewidth / largest.imagewidth, page.imagelength / largest.imagelength
        return across < 0.6 and math.isclose(across, down, rel_tol=0.15)

    return [page for page in pages if not is_smaller_copy(page)]


def _check_segments(page: TiffPage) -> None:
    """A small file can claim huge tiles, or use the same bytes for a great many of them."""
    check_size((page.imagewidth, page.imagelength), _segment_memory(page))
    if page.compression != COMPRESSION.NONE and _segment_memory(page) > MAX_PACKED_SEGMENT:
        raise ItemError("one of its strips or tiles is too large: save it with smaller ones")
    if len(page.dataoffsets) > MAX_SEGMENTS:
        raise ItemError(f"the image has more than {MAX_SEGMENTS:,} strips or tiles")
    if sum(page.databytecounts) > 2 * page.parent.filehandle.size:
        raise ValueError("it is cut short")


def _segment_memory(page: TiffPage) -> int:
    return math.prod(page.chunks) * int(np.max(page.bitspersample)) // 8


def _shown_bands(page: TiffPage) -> tuple[int, bool]:
    """How many bands give the colour, and whether the next is marked as opacity."""
    is_grey = page.photometric != PHOTOMETRIC.RGB
    has_alpha = any(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples[-1:])
    bands = page.samplesperpixel - has_alpha
    # GDAL marks most pictures as grey, however many bands they have.
    colours = 1 if is_grey and bands < 3 else 3
    return colours, has_alpha and bands == colours


def _plain_header(page: TiffPage, decode: Callable[[], DeepPixels]) -> Header:
    assert page.dtype
    if page.dtype.kind not in "uif":
        raise ItemError("its values are complex numbers: save their magnitudes instead")
    colours, has_alpha = _shown_bands(page)
    size = page.imagewidth, page.imagelength
    pixels = math.prod(size)
    planes, _, _, _, interleaved = page.shaped
    # Bands that are interleaved must all be unpacked, and so must a tile beyond the picture's edge.
    segments = math.prod(page.chunked) // planes // page.imagedepth
    check_size(size, segments * _segment_memory(page) * (colours if interleaved == 1 else 1))
    values = pixels * (colours + has_alpha) * page.dtype.itemsize
    has_palette = page.photometric == PHOTOMETRIC.PALETTE
    values += pixels * 3 * has_palette
    eight_bits = pixels * (4 if colours > 1 or has_alpha or has_palette else 1)
    segment = _segment_memory(page) * (2 if page.compression == COMPRESSION.NONE else 3)
    memory = max(values + segment, values + eight_bits, 2 * eight_bits)
    header = Header(size, memory + WORKING_MEMORY, decode)
    if page.dtype != np.uint8 and not has_palette:
        header.kind = f"TIFF {page.dtype.name} x{colours}"
    header.has_more_bands = page.samplesperpixel > colours + has_alpha
    return header


def _decode(source: bytes, number: int) -> DeepPixels:
    with _open(source) as file:
        return _decode_page(file.pages[number].aspage())


def _decode_page(page: TiffPage) -> DeepPixels:
    colours, has_alpha = _shown_bands(page)
    values = _read_bands(page, colours + has_alpha)
    deep = DeepPixels(values[..., :colours], profile=page.iccprofile)
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        deep.values = (page.colormap.T >> 8).astype(np.uint8)[values[..., 0]]
    deep.orientation = page.tags.valueof(ExifTags.Base.Orientation)
    deep.white_is_zero = page.photometric == PHOTOMETRIC.MINISWHITE
    with suppress(TypeError, ValueError):
        deep.no_data = float(page.tags.valueof("GDAL_NODATA"))
    # Writers mark any fourth band as opacity, but infrared or a stain is nowhere fully opaque.
    if has_alpha and values[..., -1].max() == deep.full:
        deep.alpha = values[..., -1]
        deep.is_premultiplied = page.extrasamples[-1] == EXTRASAMPLE.ASSOCALPHA
    return deep


def _read_bands(page: TiffPage, count: int) -> NDArray:
    """The first bands of the first layer, as rows, columns and bands."""
    assert page.dtype
    _, _, height, width, _ = page.shaped
    if len(page.dataoffsets) < math.prod(page.chunked):
        raise ValueError("some of its strips or tiles are missing")
    values = np.full((height, width, count), page.nodata, page.dtype)
    # tifffile needs 80 MB of codecs for LZW and for floats' predictor, and without them it unpacks
    # Deflate to any size. So it is given each segment unpacked.
    compression, page.compression = page.compression, COMPRESSION.NONE
    if shuffled := page.predictor == PREDICTOR.FLOATINGPOINT:
        page.predictor = PREDICTOR.NONE
    file = page.parent.filehandle
    for index in range(math.prod(page.chunked)):
        _, (band, layer, top, left, _), shape = page.decode(None, index)
        if layer or band >= count or not page.databytecounts[index]:
            continue
        file.seek(page.dataoffsets[index])
        data = file.read(page.databytecounts[index])
        size = math.prod(shape) * page.dtype.itemsize
        if compression != COMPRESSION.NONE:
            data = _unpack(data, compression, size)
        elif len(data) < size:  # tifffile would fill in the rest.
            raise ValueError("it is cut short")
        if shuffled:
            data = _unshuffle(data, shape, page.dtype.itemsize, page.parent.byteorder)
        segment = page.decode(data, index)[0]
        assert segment is not None
        segment = segment[0, : height - top, : width - left, :count]
        rows, columns, bands = segment.shape
        values[top : top + rows, left : left + columns, band : band + bands] = segment
    return values


def _unpack(data: bytes, compression: int, size: int) -> bytes:
    """Have Pillow's libtiff unpack exactly `size` bytes, as if they were one row of greys."""
    base = ExifTags.Base
    tags = {
        base.ImageWidth: size,
        base.ImageLength: 1,
        base.BitsPerSample: 8,
        base.Compression: compression,
        base.PhotometricInterpretation: PHOTOMETRIC.MINISBLACK,
        base.StripOffsets: 128,
        base.StripByteCounts: len(data),
    }
    head = struct.pack("<2sHIH", b"II", 42, 8, len(tags))
    head += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return Image.open(BytesIO(head.ljust(128, b"\0") + data), formats=["TIFF"]).tobytes()


def _unshuffle(data: bytes, shape: tuple[int, ...], itemsize: int, byteorder: str) -> bytes:
    """Undo the predictor for floats: a row has its values' first bytes first, as differences."""
    *_, width, bands = shape
    differences = np.frombuffer(data, np.uint8).reshape(-1, width * itemsize, bands)
    rows = differences.cumsum(axis=1, dtype=np.uint8).reshape(-1, itemsize, width * bands)
    return rows.transpose(0, 2, 1)[..., :: 1 if byteorder == ">" else -1].tobytes()
