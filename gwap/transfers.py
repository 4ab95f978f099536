"""Limits on the size of a request's body, decided from its headers before the body is read."""

from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import APIException, NotAuthenticated

from games.api.access import KeyAuthentication
from games.api.endpoints import StaffEndpoint, no_such_path
from games.studio.import_forms import MAX_UPLOAD, TOO_LARGE
from games.tasks.middleware import View
from gwap.replies import SMALL_BODY, Continue, refusal


class TransferMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        """Runs before the CSRF check, which would write any visitor's upload to the disk."""
        length = request.META.get("CONTENT_LENGTH", "")
        size = int(length) if length.isdecimal() else 0
        if size <= SMALL_BODY:
            return refuse_incomplete(request, size)
        if view is no_such_path:
            return no_such_path(request)  # It needs no body, so none is read.
        try:
            is_api = request.path_info.startswith("/api/")
            limit, cause = api_limit(request, view) if is_api else page_limit(request)
        except APIException as error:
            problem = {"code": error.default_code, "detail": error.detail, "fields": {}}
            challenge = {"WWW-Authenticate": KeyAuthentication.keyword}
            return JsonResponse(problem, status=error.status_code, headers=challenge)
        if size > limit:
            return refusal(request.path_info, 413, cause)
        if request.META.get("gwap.awaits_body"):
            return Continue(limit)
        return refuse_incomplete(request, size)


def page_limit(request: HttpRequest) -> tuple[int, str]:
    """The size that the body may have, and what to say if it is larger."""
    if admin.site.has_permission(request):
        return MAX_UPLOAD + SMALL_BODY, TOO_LARGE  # The rest of the form needs room too.
    return SMALL_BODY, "Sign in to the admin to send a file of this size."


def api_limit(request: HttpRequest, view: View) -> tuple[int, str]:
    """Anyone can get a player's token, so only a key raises the limit."""
    limit = SMALL_BODY
    endpoint: type = getattr(view, "view_class", object)
    if issubclass(endpoint, StaffEndpoint):
        if not KeyAuthentication().authenticate(request):  # type: ignore[arg-type]
            raise NotAuthenticated
        limit = endpoint.max_bytes
    return limit, f"The body can have up to {limit:,} bytes."


def refuse_incomplete(request: HttpRequest, size: int) -> HttpResponse | None:
    """Under a WSGI server, Django takes a chunked body as empty and a cut one as whole."""
    if not isinstance(request, WSGIRequest):
        return None
    if "HTTP_TRANSFER_ENCODING" in request.META and not request.META.get("CONTENT_LENGTH"):
        return refusal(request.path_info, 411, "This server needs a Content-Length header.")
    if size and read_ahead(request, size) < size:
        return refusal(request.path_info, 400, "The request was cut short.")
    return None


def read_ahead(request: Any, size: int) -> int:
    """Take in the whole body, keep it for the view, and return how much of it came."""
    if size <= SMALL_BODY:
        return len(request.body)
    body = TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115
    copyfileobj(request._stream, body)
    received = body.tell()
    body.seek(0)
    request._stream = body
    return received
