"""Scales from deep values to 256 greys, which like pictures share so that they can be compared."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

FAINT = 12  # A picture that spans fewer greys than this is nearly uniform.
CLEAR = 32  # One that spans this many is easy to make out.


class Levels(NamedTuple):
    """The values that one picture uses."""

    low: float
    middle: float
    high: float
    full: float  # A viewer shows this value as white.
    has_signal: bool = False  # Whether anything stands out from its noise.
    is_photo: bool = False  # Whether it is spread over most of the range up to `full`.


class Scale(NamedTuple):
    """Straight lines through these points. A higher value is never darker."""

    values: Sequence[float]
    greys: Sequence[float]
    is_for_photos: bool = False

    def grey(self, value: float) -> float:
        after = min(max(bisect(self.values, value), 1), len(self.values) - 1)
        (low, high), (dark, light) = (x[after - 1 : after + 1] for x in (self.values, self.greys))
        return dark + (light - dark) * min(max((value - low) / (high - low), 0), 1)

    def contrast(self, levels: Levels) -> float:
        return self.grey(levels.high) - self.grey(levels.low)

    def clips(self, levels: Levels) -> bool:
        """Whether half of the picture, or a third of its range, becomes black or white."""
        low, high = self.values[0], self.values[-1]
        shown = min(high, levels.high) - max(low, levels.low)
        fits = low <= levels.middle <= high and shown >= (levels.high - levels.low) * 2 / 3
        return levels.has_signal and not fits

    def suits(self, levels: Levels) -> bool:
        low, high = self.values[0], self.values[-1]
        margin = (high - low) / 4
        if not levels.has_signal:  # An empty frame must stay empty beside the others.
            return low - margin <= levels.middle <= high + margin
        if self.is_for_photos or levels.is_photo:
            # Measurements of 12 bits would be all but black among photos.
            return levels.high <= high + margin and self.contrast(levels) >= CLEAR
        slack = min(margin, (levels.high - levels.low) / 4)
        if not low - slack <= levels.middle <= high + slack:
            return False
        # A very dim picture stays dim, or else it would look brighter than the others.
        return self.contrast(levels) >= FAINT or self.grey(levels.high) < 2 * FAINT


def scale_for(levels: Levels, scales: Iterable[Scale]) -> Scale | None:
    """The first that suits, so that adding a scale changes no picture that already has one."""
    return next((scale for scale in scales if scale.suits(levels)), None)


def make_scales(pictures: Sequence[Levels], least: int = FAINT) -> list[Scale]:
    """As few scales as give each picture `least` greys. Nearly always that is one."""
    if not pictures:
        return []
    is_one_value = min(p.low for p in pictures) == max(p.high for p in pictures)
    if is_one_value or any(picture.is_photo for picture in pictures):
        viewers = Scale([0, pictures[0].full], [0, 255], is_for_photos=True)
        others = [] if is_one_value else [p for p in pictures if not viewers.suits(p)]
        return [viewers, *make_scales(others, least)]
    shared = _shared_scale(pictures)
    if all(shared.contrast(picture) >= least for picture in pictures if picture.has_signal):
        return [shared]
    # They cannot all be compared anyway, so each may as well be clear.
    ordered = sorted(pictures, key=lambda picture: picture.middle)
    half = len(ordered) // 2
    return make_scales(ordered[:half], 2 * CLEAR) + make_scales(ordered[half:], 2 * CLEAR)


def _shared_scale(pictures: Sequence[Levels]) -> Scale:
    """A straight line, unless that would leave some picture less than a quarter of the greys.

    Then it is steeper over that picture's values, and spends little on those that none uses.
    """
    values = sorted({value for picture in pictures for value in (picture.low, picture.high)})
    span = values[-1] - values[0]
    # Noise is not worth a steeper line, unless no picture has anything else.
    shown = [p for p in pictures if p.has_signal] or pictures
    weights = []
    for low, high in pairwise(values):
        widths = [p.high - p.low for p in shown if p.low <= low and high <= p.high]
        if widths:
            weights.append((high - low) / min(span, 4 * min(widths)))
        else:
            weights.append(min((high - low) / span, 1 / 16))
    total = sum(weights)
    return Scale(values, [255 * part / total for part in accumulate(weights, initial=0.0)])
