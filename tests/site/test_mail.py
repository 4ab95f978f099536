"""A password reset through a real mail server that needs TLS and a login."""

import re
import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
import requests
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.services import Site, free_port

LOGIN = b"games@example.org", b"p$ss/word"
LOGIN_IN_URL = "games%40example.org:p%24ss%2Fword"


@contextmanager
def mail_server(scheme, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    inbox = []

    async def receive(_server, session, envelope):
        if not session.authenticated:
            return "530 Log in first"
        inbox.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def check_login(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=(given.login, given.password) == LOGIN, handled=False)

    options = {"ssl_context": context, "auth_require_tls": False}
    if scheme == "smtp+tls":
        options = {"tls_context": context, "require_starttls": True}
    handler = SimpleNamespace(handle_DATA=receive)
    server = Controller(handler, "127.0.0.1", free_port(), authenticator=check_login, **options)
    server.start()
    try:
        yield server.port, inbox
    finally:
        server.stop()


def ask_for_a_reset(tmp_path, scheme, trusted=True):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    with mail_server(scheme, authority) as (port, inbox):
        url = f"{scheme}://{LOGIN_IN_URL}@127.0.0.1:{port}"
        site = Site(tmp_path / "site", GWAP_EMAIL_URL=url, SSL_CERT_FILE=str(tmp_path / "ca.pem"))
        with site.serving(), requests.Session() as browser:
            site.python("User.objects.create_user('ada', 'ada@example.org', 'forgotten')")
            page = f"{site.url}/accounts/password/reset/"
            token = browser.get(page).cookies["csrftoken"]
            reply = browser.post(page, {"email": "ada@example.org", "csrfmiddlewaretoken": token})
            links = [re.search(r"http://\S+", mail.get_content())[0] for mail in inbox]
            return reply, inbox, [browser.get(link).text for link in links]


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_the_link_arrives_and_opens_the_form(scheme, tmp_path):
    reply, (mail,), (page,) = ask_for_a_reset(tmp_path, scheme)
    assert reply.ok
    assert (mail["From"], mail["To"]) == ("games@example.org", "ada@example.org")
    assert 'name="password1"' in page


def test_nothing_goes_to_a_server_whose_certificate_is_not_trusted(tmp_path):
    reply, inbox, _ = ask_for_a_reset(tmp_path, "smtp+tls", trusted=False)
    assert (reply.status_code, inbox) == (503, [])
