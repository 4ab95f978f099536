"""Measuring which values a deep picture really uses, and turning them into 8 bits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from games.tasks.pictures.scales import Levels, Scale

CHUNK = 250_000  # This many pixels are worked on at a time.
SAMPLE = 250_000  # Quantiles are taken of about this many values.
WORKING_MEMORY = 40_000_000
# These mean "no data" even in a file that does not say so, as does any float beyond HUGE.
NO_DATA = (-9999, -32767, -32768, -99999, -999999, -(2**31))
HUGE = 1e30
# These do if they lie far from all the rest, and so does any other negative value.
LOW_FILL, HIGH_FILLS = 0, (9999, 32767, 65535, 99999, 2**31 - 1, 2**32 - 1)


@dataclass
class DeepPixels:
    values: NDArray  # Its axes are rows, columns, and one or three bands.
    alpha: NDArray | None = None
    is_premultiplied: bool = False
    no_data: float | None = None
    white_is_zero: bool = False
    profile: bytes | None = None
    orientation: object = None

    @property
    def full(self) -> float:
        """The value that a viewer shows as white."""
        return 1.0 if self.values.dtype.kind == "f" else float(np.iinfo(self.values.dtype).max)

    def measure(self) -> Levels:
        """From the darkest to the brightest that is neither a stray pixel nor a missing value."""
        step = math.ceil(math.sqrt(self.values[..., 0].size / SAMPLE))
        sample = self._floats(np.s_[::step, ::step])
        # The differences between neighbours show the noise, and little of the scene.
        neighbours = self._floats(np.s_[::step, 1::step])
        differences = abs(sample[:, : neighbours.shape[1]] - neighbours)
        fills = _fills(_known(sample))
        is_fill = np.isin(sample, fills)
        sample[is_fill] = differences[is_fill[:, : neighbours.shape[1]]] = np.nan
        lowest, highest, dark, bright = self._extremes(step, fills)
        if np.isnan(lowest).all():
            return Levels(0, 0, 0, self.full)
        lows, middles, highs, has_signal = [], [], [], False
        for band in np.flatnonzero(~np.isnan(lowest)):
            middle = _median(sample[..., band], default=lowest[band])
            noise = _median(differences[..., band], default=0)
            down, is_dark = _reach(middle - dark[..., band], middle - lowest[band], noise, 4)
            up, is_bright = _reach(bright[..., band] - middle, highest[band] - middle, noise, 16)
            lows.append(middle - down)
            middles.append(middle)
            highs.append(middle + up)
            has_signal |= is_dark or is_bright
        low, middle, high = float(min(lows)), float(np.mean(middles)), float(max(highs))
        if lows == highs:  # Single pixels are all that there is to see.
            low, high = float(np.nanmin(lowest)), float(np.nanmax(highest))
            has_signal = low < high
        if LOW_FILL in fills:  # It may be a blanked background, from which the rest must stand out.
            low -= (high - low) / 4
        tenths = np.quantile(known, [0.1, 0.9]) if (known := _known(sample)).size else (0, 0)
        is_photo = (
            0 <= low < high <= self.full
            and high - low > self.full / 2
            and tenths[1] - tenths[0] > self.full / 5
            and middle > self.full / 16  # Cells on a dark field are no photo, however bright.
        )
        return Levels(low, middle, high, self.full, has_signal, bool(is_photo))

    def to_image(self, scale: Scale | None) -> Image.Image:
        """Missing values become black. Values of 8 bits need no scale."""
        height, width, bands = self.values.shape
        alpha = "" if self.alpha is None else "A"
        image = Image.new(("L" if bands == 1 else "RGB") + alpha, (width, height))
        for rows in self._chunks(1):
            is_ready = not (scale or alpha or self.white_is_zero)
            greys = self.values[rows] if is_ready else self._greys(rows, scale)
            part = Image.frombytes(image.mode, (width, len(greys)), greys.tobytes())
            image.paste(part, (0, rows.start))
        return image

    def _greys(self, rows: slice, scale: Scale | None) -> NDArray:
        values = self._floats(rows) if scale else self.values[rows].astype(np.float32)
        opacity = None if self.alpha is None else self.alpha[rows][..., np.newaxis] / self.full
        if opacity is not None and self.is_premultiplied:
            values /= np.maximum(opacity, 1e-5)
        if scale:
            values = np.interp(values, scale.values, scale.greys)
        if self.white_is_zero:
            values = 255 - values
        if opacity is not None:
            values = np.concatenate([values, 255 * opacity], axis=2)
        return np.asarray(np.nan_to_num(values, copy=False).clip(0, 255).round(), np.uint8)

    def _chunks(self, step: int) -> Iterator[slice]:
        height, width, _ = self.values.shape
        rows = step * max(1, CHUNK // (width * step))
        return (slice(top, top + rows) for top in range(0, height, rows))

    def _floats(self, where: slice | tuple[slice, slice]) -> NDArray:
        """A copy of some of the values, with NaN for those that are missing or transparent."""
        values = self.values[where].astype(np.result_type(self.values.dtype, np.float32))
        if self.values.dtype.kind != "u":
            values[(abs(values) > HUGE) | np.isin(values, NO_DATA)] = np.nan
        if self.no_data is not None and abs(self.no_data) <= HUGE:
            values[values == self.no_data] = np.nan
        if self.alpha is not None:
            values[self.alpha[where] == 0] = np.nan
        return values

    def _extremes(self, step: int, fills: list[float]) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Each band's lowest and highest value, and the darkest and brightest patch in each block.

        A patch is two pixels by two, and counts as the least extreme of them. So a hot pixel or a
        dead column makes none, and a star does. Every pixel is looked at, since stars are few.
        """
        lowest, highest, dark, bright = [], [], [], []
        for rows in self._chunks(step):
            values = self._floats(slice(rows.start, rows.stop + 1))
            for fill in fills:
                values[values == fill] = np.nan
            lowest.append(np.fmin.reduce(np.fmin.reduce(values)))
            highest.append(np.fmax.reduce(np.fmax.reduce(values)))
            dark.append(_blocks(np.fmin, _patches(np.maximum, values), step))
            bright.append(_blocks(np.fmax, _patches(np.minimum, values), step))
        return np.fmin.reduce(lowest), np.fmax.reduce(highest), np.vstack(dark), np.vstack(bright)


def _patches(combine: np.ufunc, values: NDArray) -> NDArray:
    pairs = combine(values[1:], values[:-1])
    return np.asarray(combine(pairs[:, 1:], pairs[:, :-1]))


def _blocks(combine: np.ufunc, values: NDArray, step: int) -> NDArray:
    for axis in (0, 1):
        values = combine.reduceat(values, np.arange(0, values.shape[axis], step), axis)
    return values


def _reach(patches: NDArray, furthest: float, noise: float, room: int) -> tuple[float, bool]:
    """How far from the middle value the scale must go on one side, and whether a signal is there.

    `patches` and `furthest` are distances from the middle. If stray pixels are all that lies far
    out, the scale leaves `room` times the noise, so that they stand out from it if they are stars.
    """
    patches = _known(patches)
    signal = patches[patches > 3 * noise]
    if not signal.size:
        return min(furthest, room * noise), False
    # One saturated star may burn out, rather than leave the galaxy beside it dark.
    most = np.quantile(patches, 0.999, method="lower")
    fence = max(3 * np.quantile(signal, 0.75), 1.5 * most, 8 * noise)
    return float(furthest if furthest <= fence else min(signal.max() + 2 * noise, fence)), True


def _fills(values: NDArray) -> list[float]:
    """The values that pad a picture: usual ones for that, which lie far from all the rest."""
    if not values.size:
        return []
    lowest, highest = float(values.min()), float(values.max())
    usual = [lowest] * (lowest <= LOW_FILL) + [highest] * (highest in HIGH_FILLS)
    rest = values[~np.isin(values, usual)]
    if not rest.size:
        return []
    low, high = np.quantile(rest, [0.001, 0.999])
    return [fill for fill in usual if max(low - fill, fill - high) > 3 * (high - low) > 0]


def _known(values: NDArray) -> NDArray:
    return np.asarray(values[~np.isnan(values)])


def _median(values: NDArray, default: float) -> float:
    return float(np.median(known) if (known := _known(values)).size else default)
