"""Browsers post line ends as CR LF. Views get them as LF, as every other source gives them."""

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin
from django.utils.text import normalize_newlines

from games.tasks.middleware import View


class LineEndsMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: View, *_: object) -> None:
        """Runs after the CSRF check, which has read the form. The API reads its own body."""
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return
        if any("\r" in value for _, values in request.POST.lists() for value in values):
            posted = request.POST.copy()
            for name, values in request.POST.lists():
                posted.setlist(name, [normalize_newlines(value) for value in values])
            request.POST = posted  # type: ignore[assignment]
