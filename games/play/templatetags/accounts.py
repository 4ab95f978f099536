from allauth.account.utils import get_next_redirect_url, passthrough_next_redirect_url
from allauth.core import context
from django import template
from django.urls import reverse

register = template.Library()


@register.simple_tag
def url_with_next(name: str) -> str:
    """An account page's address, which remembers where the player came from."""
    return str(passthrough_next_redirect_url(context.request, reverse(name), "next"))


@register.simple_tag
def next_url() -> str:
    """Where the player came from, if that is on this site."""
    return get_next_redirect_url(context.request) or ""
