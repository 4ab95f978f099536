"""A patch of simulated sky: light is added to it, and a simulated telescope photographs it."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIZE = 448
Field = NDArray[np.floating[Any]]  # It is always float32, for speed.
Places = NDArray[np.complex128]  # A place is x + yj, from -1 to 1 across the picture.
Colour = tuple[float, float, float]

AXIS = np.linspace(-1, 1, SIZE, dtype=np.float32)
STAR_COLOURS: list[Colour] = [(0.6, 0.8, 1.3), (1, 0.97, 1), (1.2, 0.95, 0.65), (1.3, 0.75, 0.42)]


class Sky:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.between = self.rng.uniform
        self.light = np.zeros((3, SIZE, SIZE), np.float32)

    def add(self, glow: Field, colour: Colour, window: tuple[slice, ...] = ()) -> None:
        for band, share in zip(self.light, colour, strict=True):
            band[window] += share * glow

    def absorb(self, dust: Field) -> None:
        """Dust takes more blue than red."""
        for band, share in zip(self.light, (0.72, 1.0, 1.3), strict=True):
            band *= np.exp(-share * dust)

    def clouds(self) -> Field:
        """Noise with detail at every scale, of mean 0 and deviation 1."""
        return self._cut(_textures()[0])

    def scatter(self, count: int) -> Places:
        """Offsets around 0, of deviation 1 each way."""
        return self.rng.normal(size=count) + 1j * self.rng.normal(size=count)

    def sprinkle(self, places: Places, flux: float, colour: Colour) -> None:
        """Points of light: many dim ones and a few bright."""
        places = places[np.maximum(abs(places.real), abs(places.imag)) < 1]
        rows, columns = _pixel(places.imag), _pixel(places.real)
        fluxes = flux * self.rng.lognormal(0, 0.9, len(places))
        self.light[:, rows, columns] += np.outer(colour, fluxes)

    def haze(self, places: Places, weights: NDArray[np.float64]) -> Field:
        """The smooth glow of a crowd of stars."""
        side = SIZE // 4
        counts = np.histogram2d(places.imag, places.real, side, [(-1, 1)] * 2, weights=weights)[0]
        coarse = Image.fromarray(_blur(_blur(_blur(counts.astype(np.float32)))))
        return np.asarray(coarse.resize((SIZE, SIZE), Image.Resampling.BILINEAR))

    def star(self, place: complex, flux: float, angle: float) -> None:
        """A core, a halo, and the spikes that the struts of the telescope's mirror give it."""
        window = around(place, 0.06 + 0.12 * flux**0.5)
        u, v = axes(place, angle, 0.012 * flux**0.2, window=window)
        r2 = u * u + v * v
        glow = flux / (1 + r2) ** 2 + 0.004 * flux**0.8 / (1 + r2 / 30) ** 2
        r = np.sqrt(r2)
        spikes = np.exp(-(np.minimum(abs(u), abs(v)) ** 2) * 9) * np.exp(-r / (2.2 * flux**0.3))
        glow += spikes * 0.035 * flux / (1 + 0.25 * r)
        self.add(glow, STAR_COLOURS[self.rng.integers(len(STAR_COLOURS))], window)

    def background(self) -> None:
        """Stars and far galaxies, kept off the middle so that the subject is never in doubt."""
        angle = self.between(0, np.pi)
        for _ in range(self.rng.integers(2, 7)):
            self.star(self._aside(0.65), 0.4 + 9 * self.between() ** 4, angle)
        for _ in range(self.rng.integers(8, 20)):
            place, size = self._aside(0.45), self.between(0.004, 0.014)
            window = around(place, 8 * size)
            u, v = axes(place, self.between(0, np.pi), size, self.between(0.3, 1), window)
            colour = (1.0, self.between(0.55, 0.8), self.between(0.25, 0.9))
            self.add(self.between(0.1, 0.9) * np.exp(-radius(u, v)), colour, window)
        for colour in STAR_COLOURS:
            self.sprinkle(self.scatter(45), 0.5, colour)

    def photograph(self, faint: bool) -> Image.Image:
        """Blur, noise, then the asinh stretch with which surveys keep bright cores in colour."""
        light = _blur(_blur(self.light)) if faint else _blur(self.light)
        for band, level in zip(light, (0.004, 0.005, 0.009), strict=True):
            band += level + self._cut(_textures()[1]) * (0.006 if faint else 0.0025)
        light += self._cut(_textures()[1]) * (0.009 if faint else 0.0015)
        np.maximum(light, 1e-5, out=light)
        grey = light.mean(axis=0)
        shown = np.arcsinh(grey / 0.06) / 4.9
        light *= shown / grey
        light += (shown - light) * np.minimum(shown * shown * 0.7, 0.9)  # Bright cores turn white.
        bands = np.minimum(light * 255, 255).astype(np.uint8)
        return Image.merge("RGB", [Image.fromarray(band) for band in bands])

    def _aside(self, least: float) -> complex:
        return complex(self.between(least, 1.15) * np.exp(2j * np.pi * self.between()))

    def _cut(self, texture: Field) -> Field:
        top, left = self.rng.integers(SIZE, size=2)
        return texture[top : top + SIZE, left : left + SIZE]


def axes(
    place: complex,
    angle: float,
    size: float,
    flatness: float = 1,
    window: tuple[slice, ...] = np.s_[:, :],
) -> tuple[Field, Field]:
    """Each pixel's coordinates in the plane of a turned and tilted disc, in units of its size."""
    x, y = AXIS[None, window[1]] - place.real, AXIS[window[0], None] - place.imag
    cos, sin = float(np.cos(angle)) / size, float(np.sin(angle)) / size
    return x * cos + y * sin, y * (cos / flatness) - x * (sin / flatness)


def radius(u: Field, v: Field) -> Field:
    return np.sqrt(u * u + v * v + 1e-6)


def _pixel(coordinates: NDArray[np.float64]) -> NDArray[np.int_]:
    return ((coordinates + 1) * SIZE / 2).astype(int)


def around(place: complex, reach: float) -> tuple[slice, ...]:
    """The window of pixels near a place: small things need not be computed for the whole sky."""
    ranges = (np.array([middle - reach, middle + reach]) for middle in (place.imag, place.real))
    return tuple(slice(*np.maximum(_pixel(ends), 0)) for ends in ranges)


def _blur(light: Field) -> Field:
    """Spread each pixel 1:2:1 down and across, in place. The outermost pixels stay as they are."""
    pairs = light[..., 1:, :] + light[..., :-1, :]
    down = pairs[..., 1:, :] + pairs[..., :-1, :]
    pairs = down[..., 1:] + down[..., :-1]
    light[..., 1:-1, 1:-1] = (pairs[..., 1:] + pairs[..., :-1]) / 16
    return light


@cache
def _textures() -> list[Field]:
    """Clouds and sensor grain. Cutting from these is far quicker than making them anew."""
    white = np.fft.rfft2(np.random.default_rng(0).normal(size=(2 * SIZE, 2 * SIZE)))
    frequency = np.hypot(np.fft.fftfreq(2 * SIZE)[:, None], np.fft.rfftfreq(2 * SIZE))
    spectra = ((frequency + 0.012) ** -1.7, np.exp(-8 * frequency**2))
    fields = (np.fft.irfft2(white * spectrum) for spectrum in spectra)
    return [((field - field.mean()) / field.std()).astype(np.float32) for field in fields]
