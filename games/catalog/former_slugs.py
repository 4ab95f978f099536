"""A game's old addresses lead to its new one, so that printed links and QR codes keep working."""

import re

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from games.catalog.models import Game


def redirect_to_present_slug(
    request: HttpRequest, slug: str, games: QuerySet[Game]
) -> HttpResponse | None:
    """`games` are those that the visitor may know of. None if none of them had this slug."""
    if not (game := games.filter(former_slugs__slug=slug).first()):
        return None
    address = re.sub(
        f"/(games|play)/{slug}/", rf"/\1/{game.slug}/", request.get_full_path(), count=1
    )
    # Temporary, since the slug may be used again. A post stays a post.
    return HttpResponseRedirect(address, preserve_request=True)
