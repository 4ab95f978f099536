"""What the site's frame and its account pages need."""

from allauth.account.utils import get_next_redirect_url, passthrough_next_redirect_url
from allauth.core import context
from django import template
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from PIL import ImageColor

from games.datasets.publishing import public_bundle

register = template.Library()


CONTRAST = 5  # WCAG asks for a ratio of at least 4.5.
register.simple_tag(public_bundle)


@register.filter
def may_enter_admin(request: HttpRequest) -> bool:
    return admin.site.has_permission(request)


@register.filter
def darken_for_white_text(colour: str) -> str:
    """The colour, darkened until white text on it can be read."""
    channels = ImageColor.getrgb(colour)
    while 1.05 / (luminance(channels) + 0.05) < CONTRAST:
        channels = tuple(int(channel * 0.96) for channel in channels)  # type: ignore[assignment]
    return f"#{bytes(channels).hex()}"


def luminance(channels: tuple[int, ...]) -> float:
    red, green, blue = (
        c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


@register.simple_tag
def url_with_next(name: str) -> str:
    """An account page's address, which remembers where the player came from."""
    return str(passthrough_next_redirect_url(context.request, reverse(name), "next"))


@register.simple_tag
def next_url() -> str:
    """Where the player came from, if that is on this site."""
    return get_next_redirect_url(context.request) or ""
