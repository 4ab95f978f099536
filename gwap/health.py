"""The health check, and the reply to a request that failed."""

import logging
import sys

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache

from games.db.outages import database_write_failure, is_outage, is_read_only
from games.files.disk import write_failure
from games.jobs.status import health_of_jobs
from games.tasks.middleware import View

logger = logging.getLogger(__name__)


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Only a database fault gives a 503, since play goes on without Redis and without workers."""
    try:
        if failure := database_write_failure():
            logger.error("The database has no room. %s", failure)
            return JsonResponse({"database": "full", "jobs": "unknown"}, status=503)
        if is_read_only():  # Some hosts make a database read-only when its disk is nearly full.
            logger.error("The database is read-only.")
            return JsonResponse({"database": "read-only", "jobs": "unknown"}, status=503)
        jobs = health_of_jobs()
    except Error as error:
        logger.error("The database does not answer: %s", error)
        return JsonResponse({"database": "down", "jobs": "unknown"}, status=503)
    if failure := write_failure(settings.DATA_DIR):
        logger.error("Imports and exports have no room. %s", failure)
        return JsonResponse({"database": "ok", "jobs": "full"})
    return JsonResponse({"database": "ok", "jobs": jobs})


def answer_probes(get_response: View) -> View:
    """A probe comes over plain HTTP and under any host name, which later middleware refuses."""
    path = reverse(health)
    return lambda request: health(request) if request.path == path else get_response(request)


def server_error(request: HttpRequest) -> HttpResponse:
    """The reply to an uncaught error. It uses no database, which may be what failed."""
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
