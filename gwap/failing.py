"""The reply to a request that raised. It must need no database."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from games.db.outages import is_outage


def server_error(request: HttpRequest) -> HttpResponse:
    if is_outage(sys.exception()):
        status, headers = 503, {"Retry-After": "5"}
        code, detail = "unavailable", "The server's database or disk failed. Try again shortly."
    else:
        status, headers = 500, {}
        code, detail = "server_error", "The server failed. Its log has the cause."
    headers["Cache-Control"] = "no-store"
    if request.path_info.startswith("/api/"):
        error = {"code": code, "detail": detail, "fields": {}}
        return JsonResponse(error, status=status, headers=headers)
    return HttpResponse(render_to_string("500.html"), status=status, headers=headers)
