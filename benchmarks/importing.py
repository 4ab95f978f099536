"""The time and memory of `gwap import`, while a simulated player plays the same game."""

import csv
import os
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median
from zipfile import ZipFile

from PIL import Image

from benchmarks.browser import Browser
from benchmarks.content import LABELS, SLUG
from benchmarks.sites import ROOT, Site

MAX_SECONDS, MAX_MB = 16.7, 250  # for 277,000 rows
MAX_ZIP_BYTES = 2_000_000_000
WORDS = ["please", "book", "a", "flight", "what", "is", "my", "balance", "for", "next", "week"]


def write_rows(path: Path, count: int, known: int = 0) -> Path:
    rng = Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "truth", "site"])
        for n in range(count):
            truth = LABELS[n % len(LABELS)] if n < known else ""
            writer.writerow([f"{path.stem}-{n}", " ".join(rng.choices(WORDS, k=14)), truth, n % 90])
    return path


def make_photo(side: int) -> bytes:
    """It has a sensor's grain, so that it is as large as a camera's file and as slow to decode."""
    size, photo = (side, side * 3 // 4), BytesIO()
    shapes = Image.merge("RGB", [Image.effect_noise((side // 40, side // 40), 60) for _ in "RGB"])
    grain = Image.effect_noise(size, 30).convert("RGB")
    Image.blend(shapes.resize(size), grain, 0.2).save(photo, "JPEG", quality=90)
    return photo.getvalue()


def write_images(path: Path, count: int, photo: bytes) -> Iterator[Path]:
    """Write one ZIP after another at the path, as many as keep each within MAX_ZIP_BYTES."""
    at_once = MAX_ZIP_BYTES // len(photo)
    for first in range(0, count, at_once):
        with ZipFile(path, "w") as archive:
            for n in range(first, min(first + at_once, count)):
                # A private segment makes each file differ, since an import leaves out copies.
                segment = b"\xff\xef\0\x0c%010d" % n
                archive.writestr(f"{n}.jpg", photo[:2] + segment + photo[2:])
        yield path


def run_import(site: Site, source: Path, *options: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak MB of the whole command."""
    start = time.monotonic()
    command = [sys.executable, "manage.py", "import", SLUG, str(source), *options]
    process = subprocess.Popen(command, cwd=ROOT, env=site.env, stdout=subprocess.PIPE, text=True)
    summary = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status or not re.search(r"Skipped 0 .*Rejected 0\.", summary):
        raise RuntimeError(f"The import failed, or left something out. {summary}")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def play_round(port: int, waits: list[float]) -> None:
    def press(*button: str) -> None:
        time.sleep(0.2)
        start = time.monotonic()
        browser.press(*button)
        waits.append(1000 * (time.monotonic() - start))

    with closing(Browser(port)) as browser:
        browser.open(f"/games/{SLUG}/")
        press("play")
        for _ in range(int(re.findall(r"Card 1 of (\d+)", browser.page.html)[0])):
            press("label", LABELS[0])


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=277_000)
    parser.add_argument("--images", type=int, default=30_000)
    parser.add_argument("--side", type=int, default=640, help="of an image, in pixels")
    parser.add_argument("--photo", type=Path, help="a JPEG to use in place of a made-up one")
    args = parser.parse_args()
    met = True
    with ExitStack() as stack:
        site = Site(stack)
        port, folder = site.serve().port, Path(site.env["GWAP_DATA_DIR"])
        run_import(site, write_rows(folder / "first.csv", 500, known=100), "--open")
        play_round(port, [])
        sources: dict[str, Iterable[Path]] = {}
        if args.rows:
            sources[f"{args.rows:,} rows"] = [write_rows(folder / "rows.csv", args.rows)]
        if args.images:
            photo = args.photo.read_bytes() if args.photo else make_photo(args.side)
            zips = write_images(folder / "i.zip", args.images, photo)
            sources[f"{args.images:,} images"] = zips
        print("| import | seconds | CPU seconds | peak MB | a player's wait, median / worst ms |")
        print("| --- |" + " ---: |" * 4)
        pool = stack.enter_context(ThreadPoolExecutor(1))
        for name, parts in sources.items():
            waits: list[float] = []
            seconds = cpu = mb = 0.0
            for source in parts:
                work = pool.submit(run_import, site, source)
                while not waits or not work.done():
                    play_round(port, waits)
                elapsed, used, peak = work.result()
                seconds, cpu, mb = seconds + elapsed, cpu + used, max(mb, peak)
            wait = f"{median(waits):.0f} / {max(waits):.0f}"
            print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {mb:.0f} | {wait} |", flush=True)
            met &= source.suffix == ".zip" or (seconds < MAX_SECONDS and mb < MAX_MB)
    return not met


if __name__ == "__main__":
    sys.exit(main())
