import pytest
from django.conf import settings
from django.test import Client


def sign_in(context, address, user):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": address}])


@pytest.fixture
def tab(browser, live_server, world):
    """A browser's tab in which the superuser is signed in."""
    with browser.new_context(base_url=live_server.url) as context:
        sign_in(context, live_server.url, world.users["superuser"])
        context.set_default_timeout(10_000)
        yield context.new_page()
