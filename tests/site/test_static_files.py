import gzip
from pathlib import Path


def test_a_style_sheet_comes_compressed_and_only_once(client, settings):
    settings.WHITENOISE_AUTOREFRESH = False  # as in production
    path, accepts = "/static/play/play.css", {"Accept-Encoding": "gzip"}
    reply = client.get(path, headers=accepts)
    assert gzip.decompress(reply.getvalue()) == Path(path[1:]).read_bytes()
    again = client.get(path, headers=accepts | {"If-Modified-Since": reply["Last-Modified"]})
    assert again.status_code == 304
    assert client.get(path).getvalue() == Path(path[1:]).read_bytes()
