"""Static files, line ends, and the reply for a game whose rule or kind is not installed."""

import logging
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.text import normalize_newlines
from whitenoise.middleware import WhiteNoiseMiddleware

from games.inference.settings import NotInstalled
from games.tasks.middleware import View
from gwap.replies import refusal

logger = logging.getLogger(__name__)


class StaticFilesMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Compresses styles and scripts as it serves them, since no step collects them beforehand."""

    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = super().serve(static_file, request)
        if response.status_code != 200 or not response["Content-Type"].startswith("text/"):
            return response
        # gzip makes an ETag weak, which WhiteNoise never matches. Last-Modified still gives a 304.
        del response["ETag"]
        return GZipMiddleware(self.get_response).process_response(request, response)


class LineEndsMiddleware(MiddlewareMixin):
    """Browsers post line ends as CR LF. Views get them as LF."""

    def process_view(self, request: HttpRequest, view: View, *_: object) -> None:
        """Runs after the CSRF check, which has read the form. The API reads its own body."""
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return
        if any("\r" in value for _, values in request.POST.lists() for value in values):
            posted = request.POST.copy()
            for name, values in request.POST.lists():
                posted.setlist(name, [normalize_newlines(value) for value in values])
            request.POST = posted  # type: ignore[assignment]


class NotInstalledMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        if not isinstance(error, NotInstalled):
            return None
        logger.error("%s", error)
        if request.path.startswith(("/admin/", "/api/")):
            return refusal(request.path, 503, str(error))
        return render(request, "500.html", status=503)
