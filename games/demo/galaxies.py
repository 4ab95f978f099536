"""Simulated survey pictures of five shapes of object, each drawn from a seed."""

from cmath import rect
from collections.abc import Callable

import numpy as np
from PIL import Image

from games.demo.sky import Colour, Field, Places, Sky, around, axes, radius

YOUNG_STARS: Colour = (0.45, 0.8, 1.35)
HYDROGEN: Colour = (1.5, 0.45, 0.85)


def draw(shape: str, seed: int, faint: bool = False) -> Image.Image:
    """A picture with one of SHAPES in the middle. A faint one is smaller, dimmer and noisier."""
    sky = Sky(seed)
    size = sky.between(0.45, 0.65) if faint else sky.between(0.85, 1.05)
    SHAPES[shape](sky, size, sky.between(0, 2 * np.pi))
    if faint:
        sky.light *= sky.between(0.18, 0.4)
    sky.background()
    return sky.photograph(faint)


def spiral(sky: Sky, size: float, angle: float, place: complex = 0) -> None:
    size *= 0.92
    flatness = sky.between(0.58, 1)
    arms = int(sky.rng.choice([2, 2, 2, 2, 3, 4]))
    winding = sky.between(2.2, 3.8) * int(sky.rng.choice([-1, 1]))
    barred = arms == 2 and sky.between() < 0.55
    start = sky.between(0.24, 0.34) if barred else 0.12  # The arms begin at this radius.
    turn = sky.between(0, np.pi)

    u, v = axes(place, angle, size, flatness)
    r, clouds = radius(u, v), sky.clouds()
    bearing = np.arctan2(v, u) - turn
    beyond = np.square((r / start) ** 2)
    phase = arms * (bearing - winding / 4 * np.log1p(beyond)) + 0.36 * clouds
    arm = (0.5 + 0.5 * np.cos(phase)) ** 2
    lopsided = 1 + sky.between(0, 0.5) * u
    disc = np.exp(-r / 0.36) * rim(r)
    outer = beyond / (0.7 + beyond)
    sky.add(disc * disc * (0.75 + 0.5 * arm), old_stars(sky))
    blue = (sky.between(0.42, 0.72), 0.8, sky.between(1.05, 1.35))
    sky.add(disc * outer * (0.19 + 0.85 * arm * lopsided) * np.exp(0.3 * sky.clouds()), blue)
    if barred:
        bar = beyond * np.cos(bearing) ** 2 + (r * np.sin(bearing) / (0.3 * start)) ** 2
        sky.add(0.9 * np.exp(-bar), old_stars(sky))

    def knots(count: int, spread: float) -> Places:
        out = sky.between(start, 1, count)
        along = turn + winding / 4 * np.log1p((out / start) ** 4)
        along += 2 * np.pi / arms * sky.rng.integers(arms, size=count)
        flat = np.repeat(out * np.exp(1j * along) + spread * sky.scatter(count), 5)
        flat += 0.012 * sky.scatter(len(flat))
        tilted: Places = flat.real + 1j * flatness * flat.imag
        return place + rect(size, angle) * tilted

    sky.sprinkle(knots(int(330 * size**2), 0.05), 0.3, YOUNG_STARS)
    sky.sprinkle(knots(int(60 * size**2), 0.015), 0.7, HYDROGEN)
    lanes = np.exp(4.2 * (np.cos(phase - float(np.sign(winding)) * 0.9) - 1))
    wisps = np.exp(-6 * sky.clouds() ** 2)
    sky.absorb((lanes * (0.6 + wisps) + 0.22 * wisps) * np.exp(-1.5 * r * r) * outer)
    bulge(sky, place, angle, size * sky.between(0.03, 0.055), (1 + flatness) / 2)


def elliptical(sky: Sky, size: float, angle: float, place: complex = 0) -> None:
    r = radius(*axes(place, angle, size * sky.between(0.26, 0.36), sky.between(0.58, 0.98)))
    index = sky.between(1.8, 3)  # Sersic's: how sharply the light peaks
    glow = sky.between(0.17, 0.26) * np.exp((1 / 3 - 2 * index) * ((r + 0.02) ** (1 / index) - 1))
    sky.add(glow, old_stars(sky))
    sky.sprinkle(place + 0.3 * size * sky.scatter(int(50 * size**2)), 0.4, (1.1, 1, 0.8))


def edge_on(sky: Sky, size: float, angle: float) -> None:
    u, v = axes(0, angle, size * 0.88)
    v -= sky.between(-0.05, 0.05) * u * u * u  # This warps the disc.
    thickness = sky.between(0.032, 0.06)
    height = np.sqrt(v * v + 0.0003) / thickness
    length = np.exp(-np.sqrt(u * u + 0.01) / 0.42) * rim(u)
    sky.add(3.6 * length * length * np.exp(-height * 0.8), old_stars(sky))
    blue = (sky.between(0.5, 0.9), 0.8, sky.between(0.9, 1.4))
    sky.add(2 * length * np.exp(-height + 0.16 * sky.clouds()), blue)
    bulge(sky, 0, angle, size * sky.between(0.035, 0.085), sky.between(0.55, 0.75))
    for count, colour in ((160, YOUNG_STARS), (25, HYDROGEN)):
        knots = sky.between(-0.72, 0.72, count) + 0.014 * sky.scatter(count)
        sky.sprinkle(rect(size, angle) * knots, 0.45 * size, colour)
    lane = (v - sky.between(-0.022, 0.022) * (1 - u * u) + 0.005 * sky.clouds()) / thickness
    dust = np.exp(0.35 * sky.clouds() - 2 * u * u) / (1 + 5 * lane * lane) ** 2
    sky.absorb(sky.between(1.6, 3) * dust)


def merger(sky: Sky, size: float, angle: float) -> None:
    curl = int(sky.rng.choice([-1, 1]))
    for side, body in enumerate((spiral, spiral if sky.between() < 0.6 else elliptical)):
        outward = rect(1, angle + side * np.pi + sky.between(-0.2, 0.2))
        place = size * sky.between(0.18, 0.29) * outward
        body(sky, size * sky.between(0.28, 0.45), sky.between(0, np.pi), place)
        bulge(sky, place, angle, 0.035 * size, 0.85)
        sweep = curl * sky.between(0.7, 2.6)
        tail(sky, place, size * sky.between(0.5, 0.85) * outward * np.exp(-0.5j * sweep), sweep)
        # This bridges the two galaxies.
        tail(sky, place, -1.7 * place * np.exp(-0.7j * curl), 0.7 * curl)
    u, v = axes(0, angle, 0.36 * size, 0.65)
    shared = np.exp(-(u * u + v * v))
    sky.add(0.13 * shared * np.exp(0.3 * sky.clouds()), old_stars(sky))
    sky.absorb(0.7 * shared * np.exp(-4 * sky.clouds() ** 2))


def star(sky: Sky, size: float, angle: float) -> None:
    sky.star(0, sky.between(70, 260) * size**2, angle)


def tail(sky: Sky, root: complex, reach: complex, sweep: float) -> None:
    """Stars that tides have thrown out, along an arc that turns by `sweep` as it widens."""
    along, flare = sky.between(0, 1, 6000), sky.between(0.03, 0.16)
    spine = root + reach * along**0.7 * np.exp(1j * sweep * along)
    stars = spine + abs(reach) * (0.045 + flare * along**2) * sky.scatter(len(along))
    glow = sky.haze(stars, sky.between(0.025, 0.05) * abs(reach) ** 2 * (1.1 - along))
    sky.add(glow * np.exp(0.25 * sky.clouds()), (sky.between(0.6, 0.9), 0.85, 1.1))
    sky.sprinkle(stars[:110], 0.5 * abs(reach), YOUNG_STARS)
    sky.sprinkle(stars[-14:], abs(reach), HYDROGEN)


def bulge(sky: Sky, place: complex, angle: float, size: float, flatness: float) -> None:
    window = around(place, 13 * size)
    r = radius(*axes(place, angle, size, flatness, window))
    sky.add(7 * np.exp(-1.7 * r**0.7), old_stars(sky), window)


def rim(r: Field) -> Field:
    """Fades a disc out at radius 1."""
    return 1 / (1 + 2 * ((r * r) ** 2) ** 2)  # Squaring is much quicker than any other power.


def old_stars(sky: Sky) -> Colour:
    age = sky.between()
    return 1.2 + 0.15 * age, 0.98 - 0.04 * age, 0.72 - 0.2 * age


SHAPES: dict[str, Callable[[Sky, float, float], None]] = {
    "spiral": spiral,
    "elliptical": elliptical,
    "edge-on": edge_on,
    "merger": merger,
    "star": star,
}
