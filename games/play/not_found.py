from django.http import HttpRequest, HttpResponse
from django.views.defaults import page_not_found

from games.catalog.former_slugs import redirect_to_present_slug
from games.tasks.showing import VISIBLE


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Former slugs are looked up only here, so that they cost play nothing."""
    slug = request.resolver_match.kwargs.get("slug") if request.resolver_match else None
    moved = slug and redirect_to_present_slug(request, slug, VISIBLE)
    return moved or page_not_found(request, exception)
