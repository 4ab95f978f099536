"""`make wheels`: has every pinned version a wheel for each platform that the docs name?

It only asks the package index, through uv. Nothing is installed or run.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from uv import find_uv_bin

PYTHONS = ("3.11", "3.15")  # the oldest and the newest


class Platform(NamedTuple):
    name: str
    target: str  # as uv calls it
    system: str  # as sys.platform
    machine: str
    macos: int = 0
    pythons: tuple[str, ...] = PYTHONS


PLATFORMS = (
    Platform("Linux on Intel", "x86_64-manylinux_2_28", "linux", "x86_64"),
    Platform("Linux on ARM", "aarch64-manylinux_2_28", "linux", "aarch64"),
    Platform("Windows on Intel", "x86_64-pc-windows-msvc", "win32", "AMD64"),
    Platform("macOS 13 on Intel", "x86_64-apple-darwin", "darwin", "x86_64", 13),
    Platform("macOS 13 on ARM", "aarch64-apple-darwin", "darwin", "arm64", 13, ("3.11", "3.14")),
    Platform("macOS 14 on ARM", "aarch64-apple-darwin", "darwin", "arm64", 14),
)


def pins_for(platform, python):
    """Those that pip would take there. uv cannot be told which macOS a marker should see."""
    darwin = platform.macos + 9
    there = {
        "sys_platform": platform.system,
        "platform_machine": platform.machine,
        "platform_version": f"Darwin Kernel Version {darwin}.0" if platform.macos else "",
        "python_full_version": f"{python}.0",
    }
    pins = map(Requirement, Path("constraints.txt").read_text().splitlines())
    return [
        f"{pin.name}{pin.specifier}" for pin in pins if not pin.marker or pin.marker.evaluate(there)
    ]


def has_wheels(platform, python):
    print(f"{platform.name}, Python {python}", flush=True)
    command = [find_uv_bin(), "pip", "compile", "-", "--no-deps", "--only-binary=:all:", "--quiet"]
    command += [f"--python-platform={platform.target}", f"--python-version={python}"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{platform.macos}.0"}
    pins = "\n".join(pins_for(platform, python))
    done = subprocess.run(command, input=pins, text=True, env=env, stdout=subprocess.DEVNULL)
    return done.returncode == 0


if __name__ == "__main__":
    results = [has_wheels(each, python) for each in PLATFORMS for python in each.pythons]
    sys.exit(0 if all(results) else "Some pinned versions have no wheel.")
