"""Recordings as they are stored and served. Debian's Chromium has these codecs."""

import numpy as np

from games.tasks.models import Task
from tests.imports.importing import run
from tests.tasks.recordings import QUARTERS, SECONDS, film, turn
from tests.tasks.test_converting import SOUNDS, VIDEOS

PLAY_TO_THE_END = """(addresses) => Promise.all(addresses.map(async (src) => {
    const media = Object.assign(document.createElement("video"), { src, muted: true });
    await new Promise((done, fail) => {
        media.onended = done;
        media.onerror = () => fail(new Error(`${src}: ${media.error.message}`));
        media.play();
    });
    const canvas = new OffscreenCanvas(8, 8).getContext("2d");
    canvas.drawImage(media, 0, 0, 8, 8);
    const colour = (x, y) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)];
    return {
        seconds: media.duration,
        sound: media.webkitAudioDecodedByteCount > 0,
        quarters: media.videoWidth && [1, 6].map((y) => [1, 6].map((x) => colour(x, y))),
    };
}))"""


def test_each_kind_of_recording_plays_to_its_end(browser, live_server, settings, tmp_path):
    source = tmp_path / "source"
    for name, how in VIDEOS.items():
        film(source / name, **how)
    for name, (codec, sound, _) in SOUNDS.items():
        film(source / name, None, codec, sound=sound)
    film(source / "a.mp3", None, "libmp3lame"), film(source / "a.m4a", None, "aac")
    film(source / "trimmed.mov", audio="aac", start=-0.4)
    for video in ("libx264", "libx265"):
        turn(film(source / f"portrait {video}.mov", video, "aac"), 0, 1, -1, 0)
    assert not run(source).rejected
    files = {task.name: settings.MEDIA_URL + task.files.get().name for task in Task.objects.all()}
    with browser.new_page() as page:
        page.goto(live_server.url)
        results = page.evaluate(PLAY_TO_THE_END, list(files.values()))
    assert len(results) == len(list(source.iterdir()))
    for name, played in zip(files, results, strict=True):
        assert abs(played["seconds"] - SECONDS + 0.4 * (name == "trimmed.mov")) < 0.15, name
        assert played["sound"] == (name not in VIDEOS or "audio" in VIDEOS[name]), name
        if name in VIDEOS or name.endswith(".mov"):
            shown = np.rot90(QUARTERS, -1) if name.startswith("portrait") else QUARTERS
            assert abs(np.array(played["quarters"]) - shown).max() < 25, name
