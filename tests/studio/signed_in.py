import pytest
from django.conf import settings
from django.test import Client


def sign_in(context, address, user):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": address}])


@pytest.fixture
def tab(world, live_server, reuse_tab):
    """A browser's tab in which the superuser is signed in."""
    tab = reuse_tab()
    sign_in(tab.context, live_server.url, world.users["superuser"])
    return tab
