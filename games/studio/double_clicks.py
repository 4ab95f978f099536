"""A form that is sent twice, by a double click or a reload, does its work once.

Django masks the CSRF token afresh for each page that it renders, so the token names the page.
The same post from the same page is a repeat. It is redirected to where the first one led.
"""

import time
from datetime import timedelta
from functools import wraps
from hashlib import sha256
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from games.studio.models import Submission
from games.tasks.middleware import View

WAIT_SECONDS = 30
POLL_SECONDS = 0.1
UNFINISHED = "This form was sent already, and has not finished. Check before you send it again."
MADE_ALREADY = "This was made when the form was first sent. No second one was made."


def once(view: View) -> View:
    """A view has done its work if its reply has a Location: a redirect, or 201 Created."""

    @wraps(view)
    def respond(request: HttpRequest, *args: Any, **options: Any) -> HttpResponseBase:
        token = request.POST.get("csrfmiddlewaretoken", "")
        if len(token) != CSRF_TOKEN_LENGTH:  # A script's unmasked token names no page.
            return view(request, *args, **options)
        page, content = sha256(token.encode()).hexdigest(), content_of(request)
        deadline = time.monotonic() + WAIT_SECONDS
        while first := claim(page, content):
            if first.location or time.monotonic() > deadline:
                return reply_to_repeat(request, first)
            time.sleep(POLL_SECONDS)

        submission = Submission.objects.filter(page=page, content=content)
        try:
            response = view(request, *args, **options)
            if location := response.get("Location"):
                submission.update(location=location, status=response.status_code)
            return response
        finally:
            submission.filter(location="").delete()  # A post that did nothing may be tried again.

    return respond


def content_of(request: HttpRequest) -> str:
    """A digest of the post, keyed with the site's secret since a form may hold a password."""
    files = [(file.name, file.size) for _, files in request.FILES.lists() for file in files]
    posted = repr((request.get_full_path(), sorted(request.POST.lists()), files))
    return salted_hmac(__name__, posted, algorithm="sha256").hexdigest()


@transaction.atomic
def claim(page: str, content: str) -> Submission | None:
    """Record the post as its page's latest. If it is a repeat, return the first one's record."""
    submissions = Submission.objects.select_for_update()
    latest, created = submissions.get_or_create(page=page, defaults={"content": content})
    if created:
        signed_out = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        Submission.objects.filter(sent_at__lt=signed_out).delete()
    elif latest.content == content:
        return latest
    else:
        submissions.filter(page=page).update(content=content, location="")
    return None


def reply_to_repeat(request: HttpRequest, first: Submission) -> HttpResponseBase:
    if not first.location:
        messages.warning(request, UNFINISHED)
        return HttpResponseRedirect(request.get_full_path())
    if first.status == HTTPStatus.CREATED:
        messages.warning(request, MADE_ALREADY)
    return HttpResponseRedirect(first.location)
