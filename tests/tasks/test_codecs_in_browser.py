"""What phones record most, as it is stored and served. Debian's Chromium has these codecs."""

import pytest

from games.tasks.models import Task
from tests.imports.importing import run
from tests.tasks.recordings import record

PLAY_TO_THE_END = """async (address) => {
    const media = Object.assign(document.createElement("video"), { src: address, muted: true });
    await Promise.all([new Promise((done) => (media.onended = done)), media.play()]);
    return [media.videoWidth, media.webkitAudioDecodedByteCount > 0];
}"""


@pytest.mark.parametrize(
    ("kind", "name", "width"),
    [("video", "a.mp4", 160), ("audio", "a.m4a", 0), ("audio", "a.mp3", 0)],
)
def test_h264_aac_and_mp3_play(kind, name, width, browser, live_server, settings, tmp_path):
    record(tmp_path / name, seconds=1)
    (tmp_path / "table.csv").write_text(f"id,{kind}\n1,{name}\n")
    assert not run(tmp_path / "table.csv").rejected
    address = settings.MEDIA_URL + Task.objects.get().files.get().name
    with browser.new_page() as page:
        page.goto(live_server.url)
        assert page.evaluate(PLAY_TO_THE_END, address) == [width, True]
