"""The FFmpeg filters that make a frame upright, progressive, square-pixelled 8-bit BT.709."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

MAX_SIDE = 1920
Filter = tuple[str, dict[str, object]]

# These are FFmpeg's codes, from ITU-T H.273.
BT709, UNSPECIFIED, PQ, HLG = 1, 2, 16, 18
LIMITED_RANGE, FULL_RANGE = 1, 2
SD_LINES = 576

HDR_WHITE = 203  # In nits, as ITU-R BT.2408 has it.
KNEE = 0.5  # Light up to this share of white is kept as it is, and the rest is compressed.
BT2020_LUMA = (0.2627, 0.6780, 0.0593)
BT2020_TO_BT709 = (
    (1.6605, -0.5876, -0.0728),
    (-0.1246, 1.1329, -0.0083),
    (-0.0182, -0.1006, 1.1187),
)
TABLE_STEPS = 33


def needs_filters(stream: Any, frame: Any) -> bool:
    """Whether some browser would show the frame wrongly. All of them rotate, but not all mirror."""
    return bool(
        frame.format.name != "yuv420p"
        or frame.color_range == FULL_RANGE
        or frame.interlaced_frame
        or (stream.sample_aspect_ratio or 1) != 1
        or stream.codec_context.color_trc in (PQ, HLG)
        or len(turns(frame)) % 2
    )


def turns(frame: Any) -> list[str]:
    """The reflections that the frame's display matrix asks for. Two of them make a rotation."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return []
    a, b, _, c, d, *_ = struct.unpack("9i", bytes(matrix))
    is_sideways = abs(b) > abs(a)
    across, down = (c, b) if is_sideways else (a, d)
    return ["transpose"] * is_sideways + ["hflip"] * (across < 0) + ["vflip"] * (down < 0)


def fitted_size(stream: Any, frame: Any, box: tuple[int, int] | None = None) -> tuple[int, int]:
    """The frame's size in square pixels, filling `box` or else within MAX_SIDE. H.264's is even."""
    width, height = frame.width * float(stream.sample_aspect_ratio or 1), frame.height
    scale = min(box[0] / width, box[1] / height) if box else min(1, MAX_SIDE / max(width, height))
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


def picture_filters(
    stream: Any, frame: Any, size: tuple[int, int], reflections: list[str], scratch: Path
) -> list[Filter]:
    """The filters for frames like this one. `size` is the result's before the reflections."""
    width, height = size if fitted_size(stream, frame) == size else fitted_size(stream, frame, size)
    source = {
        "video_size": f"{frame.width}x{frame.height}",
        "pix_fmt": frame.format.name,
        "time_base": frame.time_base,
        "colorspace": int(frame.colorspace),
        "range": int(frame.color_range),
    }
    filters: list[Filter] = [("buffer", source), ("sidedata", {"mode": "delete"})]
    if frame.interlaced_frame:
        filters.append(("bwdif", {"mode": "send_frame", "deint": "interlaced"}))
    scale: dict[str, object] = {"w": width, "h": height}
    if frame.colorspace == UNSPECIFIED and frame.height > SD_LINES:  # Players assume so too.
        scale["in_color_matrix"] = "bt709"
    if (transfer := stream.codec_context.color_trc) in (PQ, HLG):
        table = _write_tone_table(transfer, scratch / "tones.cube")
        filters += [("scale", scale), ("format", {"pix_fmts": "gbrp10le"})]
        filters.append(("lut3d", {"file": table}))
        scale = {}
    return [
        *filters,
        ("scale", scale | {"out_color_matrix": "bt709", "out_range": "tv"}),
        ("format", {"pix_fmts": "yuv420p"}),
        # A video call's frames can change their shape.
        ("pad", {"w": size[0], "h": size[1], "x": -1, "y": -1}),
        *((name, {}) for name in reflections),
        ("setsar", {"sar": 1}),
        ("setparams", {"field_mode": "prog", "color_primaries": "bt709", "color_trc": "bt709"}),
        ("buffersink", {}),
    ]


def _write_tone_table(transfer: int, path: Path) -> Path:
    """A table from HDR colours to ordinary ones. PyAV lacks zscale, which FFmpeg would use."""
    signal = np.indices([TABLE_STEPS] * 3).reshape(3, -1).T[:, ::-1] / (TABLE_STEPS - 1)
    # These two curves are from ITU-R BT.2100, the second for a display of 1,000 nits.
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, bright)
        nits = 1000 * scene * (scene @ BT2020_LUMA)[:, None] ** 0.2
    light = np.maximum(nits @ np.transpose(BT2020_TO_BT709), 0) / HDR_WHITE
    # All three channels are dimmed alike, so that a bright colour keeps its hue.
    excess = np.maximum(light.max(axis=1, keepdims=True) - KNEE, 0)
    light *= (KNEE + (1 - KNEE) * excess / (excess + 1 - KNEE)) / (KNEE + excess)
    np.savetxt(path, light ** (1 / 2.2), "%.5f", header=f"LUT_3D_SIZE {TABLE_STEPS}", comments="")
    return path
