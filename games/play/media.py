"""Serving tasks' pictures and recordings."""

import re
from mimetypes import guess_type

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe
from django.views.defaults import page_not_found
from whitenoise.middleware import WhiteNoiseFileResponse
from whitenoise.responders import SlicedFile

from games.catalog.roles import Ability, games_for
from games.tasks.models import TaskFile
from games.tasks.recordings import CONTENT_TYPES
from games.tasks.showing import is_withdrawn_file

# This header tells static/play/loading.js that the storage works, so a file that does not load is
# itself broken. A proxy's error page lacks it, and then the script reports nothing.
STORAGE_WORKS = {"Gwap-Media": "up"}
FILES_EACH_SIDE = 2
# No date or ETag is sent, since a file's age could give away a control. A file never changes.
HEADERS = {"Cache-Control": "private, max-age=86400, immutable", "Accept-Ranges": "bytes"}
MAX_RANGE_BYTES = 2**20  # With a limit, a paused recording keeps no reply open.
RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))")


@require_safe
def item(request: HttpRequest, name: str) -> HttpResponseBase:
    """Serve a file to anyone who knows its name, but a withdrawn task's only to reviewers.

    It is streamed, and in ranges so that a recording can be played from any point.
    """
    headers = HEADERS
    if is_withdrawn_file(name):
        if not games_for(request.user, Ability.REVIEW).filter(tasks__files__name=name).exists():
            return _gone(request)
        headers = HEADERS | {"Cache-Control": "no-store"}  # A player may use this browser next.
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        if _is_missing_alone(name):
            return _gone(request)
        raise Http404 from None
    size = file.size
    wanted = _range(request.headers.get("Range", ""), size)
    if wanted is not None and not wanted:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part = wanted or range(size)
    response: HttpResponseBase = WhiteNoiseFileResponse(
        SlicedFile(file, part.start, part.stop - 1),
        status=206 if wanted else 200,
        content_type=CONTENT_TYPES.get(name.rpartition(".")[2]) or guess_type(name)[0],
        headers=headers | STORAGE_WORKS | {"Content-Length": str(len(part))},
    )
    if wanted:
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    return response


def _gone(request: HttpRequest) -> HttpResponse:
    """A 404 which says that this file is missing, and the volume or bucket is not."""
    page = page_not_found(request, Http404()).content
    return HttpResponse(page, status=404, headers=STORAGE_WORKS | {"Cache-Control": "no-store"})


def _is_missing_alone(name: str) -> bool:
    """Whether most of the files that were stored just before and after it are still there."""
    if not (missing := TaskFile.objects.filter(name=name).first()):
        return False
    others = TaskFile.objects.exclude(name=name).values_list("name", flat=True)
    before = others.filter(pk__lt=missing.pk).order_by("-pk")[:FILES_EACH_SIDE]
    after = others.filter(pk__gt=missing.pk).order_by("pk")[:FILES_EACH_SIDE]
    found = [default_storage.exists(other) for other in (*before, *after)]
    return found.count(True) > found.count(False)


def _range(header: str, size: int) -> range | None:
    """The bytes asked for, if the header is one range. WhiteNoise's parser refuses one byte."""
    if not (match := RANGE.fullmatch(header)):
        return None
    first, last, tail = match.groups()
    if tail:
        return range(max(size - int(tail), 0), size)
    return range(int(first), min(int(last or size) + 1, int(first) + MAX_RANGE_BYTES, size))
