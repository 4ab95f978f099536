import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from PIL import Image

from games.tasks.pictures.limits import Budget
from tests.services import wait_for
from tests.tasks.pictures import saved, tiff, with_tags

UNDER_A_CAP = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from games.tasks.images import ItemError, make_picture
for name in sys.argv[1:]:
    try:
        print(make_picture(pathlib.Path(name).read_bytes()).kind)
    except ItemError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap a process's memory.")
def test_a_small_file_that_claims_too_much_is_refused_before_it_is_unpacked(tmp_path):
    def claiming(values, side, **options):
        content = tiff(values, compression="zlib", **options)
        return with_tags(content, ImageWidth=side, ImageLength=side, RowsPerStrip=side)

    grey, bands = np.zeros((16, 16), np.uint16), np.zeros((16, 16, 500), np.uint16)
    tiled = tiff(grey, compression="zlib", tile=(16, 16))
    jpeg = saved(Image.new("CMYK", (17, 17)), "JPEG", progressive=True)
    files = [
        (claiming(grey, 10_955), "more than 120,000,000 pixels"),
        (b"P5 1 100001 255\n", "more than 100,000 pixels long"),
        (claiming(grey, 9400), "strips or tiles is too large"),
        (claiming(bands, 1001, photometric="minisblack", planarconfig="contig"), "unpacks to more"),
        (with_tags(tiled, TileWidth=32_768, TileLength=32_768), "unpacks to more than"),
        (with_tags(tiled, TileOffsets=(8,) * 50_001, TileByteCounts=(0,) * 50_001), "or tiles"),
        (b"P6 9000 9000 65535\n", "unpacks to more than"),
        (jpeg.replace(b"\0\x11\0\x11", (10_900).to_bytes(2) * 2), "unpacks to more than"),
    ]
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, (content, _) in zip(paths, files, strict=True):
        path.write_bytes(content)
    causes = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *paths], text=True)
    for cause, (_, expected) in zip(causes.splitlines(), files, strict=True):
        assert expected in cause


def test_claims_wait_for_room_and_one_that_is_too_large_goes_alone():
    budget, release, seen = Budget(10), Event(), []

    def work(size):
        with budget.claim(size):
            seen.append(budget.used)
            release.wait()

    with ThreadPoolExecutor(3) as pool:
        try:
            pool.map(work, [4, 4])
            wait_for(lambda: len(seen) == 2)
            pool.submit(work, 50)
            wait_for(budget.first_in_line.locked)
        finally:
            release.set()
    assert (seen[1:], budget.used) == ([8, 50], 0)
