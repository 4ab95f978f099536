"""An account form that is sent twice acts once, and both requests get the same reply.

These forms replace the session's cookie. At a second click the browser drops the first reply, so
without a copy of it the browser would be left with a cookie that no longer works.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac

from games.tasks.middleware import View

ACCOUNT_PATHS = re.compile(
    r"/accounts/.*|/admin/(login|logout|password_change)/|/privacy/erase/|/setup/.*"
)
REPLY_SECONDS = 120  # It is long enough to reload the page after a reply was lost.
LOCK_SECONDS = 30  # It outlasts a slow mail server, and lapses if its process is killed.


def repeat_first_reply(get_response: View) -> View:
    """This must come before the middleware that sets cookies or checks the CSRF token."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not is_account_form(request):
            return get_response(request)
        replies, key = caches["replies"], fingerprint(request, request.COOKIES)
        with one_at_a_time(key):
            response: HttpResponseBase | None = replies.get(key)
            if response is not None:
                return response
            response = get_response(request)
            if response.status_code < 400:
                # The second click may also come just after the browser took the new cookies.
                new_cookies = {name: cookie.value for name, cookie in response.cookies.items()}
                for each_key in {key, fingerprint(request, request.COOKIES | new_cookies)}:
                    replies.set(each_key, response, REPLY_SECONDS)
            return response

    return middleware


def is_account_form(request: HttpRequest) -> bool:
    if request.method != "POST" or request.content_type != "application/x-www-form-urlencoded":
        return False
    if request.path_info.endswith("/next-player/"):
        return "player" in request.POST  # Without it, two turns' forms would look the same.
    return bool(ACCOUNT_PATHS.fullmatch(request.path_info))


def fingerprint(request: HttpRequest, cookies: Mapping[str, str]) -> str:
    """Identify one form from one browser. Each load of a page gives its forms a new token."""
    browser = [
        cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)
    ]
    sent = repr([request.get_full_path(), request.POST.urlencode(), browser])
    return salted_hmac(__name__, sent, algorithm="sha256").hexdigest()


@contextmanager
def one_at_a_time(key: str) -> Iterator[None]:
    replies, lock = caches["replies"], f"{key}:lock"
    while not replies.add(lock, True, LOCK_SECONDS):
        time.sleep(0.02)
    try:
        yield
    finally:
        replies.delete(lock)
