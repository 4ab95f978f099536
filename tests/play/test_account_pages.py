"""A served site in Chromium, whose provider is a mock, turned on by variables alone."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.services import Site, free_port


class Provider(BaseHTTPRequestHandler):
    subject = "7"
    faults = {}  # By path, the status and body of each reply in turn. None is a sound reply.

    def do_GET(self):
        address = urlsplit(self.path)
        here, query = f"http://127.0.0.1:{self.server.server_port}", dict(parse_qsl(address.query))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fault := next(self.faults.get(address.path, iter([])), None):
            self.send_response(fault[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(fault[1])
            return
        if address.path == "/authorization":
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?code=1&state={query['state']}")
        else:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
        self.end_headers()
        endpoints = {f"{n}_endpoint": f"{here}/{n}" for n in ("authorization", "token", "userinfo")}
        person = {"access_token": "token", "sub": self.subject, "name": "Real Name"}
        self.wfile.write(json.dumps(endpoints | person).encode())

    do_POST = do_GET


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        site = Site(
            tmp_path_factory.mktemp("accounts") / "site",
            GWAP_LOGIN_PROVIDERS="orcid, openid_connect",
            GWAP_ORCID_CLIENT_ID="APP-1",
            GWAP_ORCID_SECRET="secret",
            GWAP_OPENID_CONNECT_CLIENT_ID="gwap",
            GWAP_OPENID_CONNECT_SECRET="secret",
            GWAP_OPENID_CONNECT_NAME="Campus",
            GWAP_OPENID_CONNECT_URL=f"http://127.0.0.1:{provider.server_port}",
            GWAP_EMAIL_URL=f"smtp://127.0.0.1:{free_port()}",
        )
        with site.serving():
            yield site
        provider.shutdown()


@pytest.fixture
def page(browser, served):
    with browser.new_context(base_url=served.url) as context:
        page, errors = context.new_page(), []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert not errors


def check(page):
    results = Axe().run(page)
    assert not results.violations_count, page.url + results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_provider_signs_a_player_up_and_in_under_the_csp(page):
    page.goto("/accounts/login/?next=/accounts/")
    page.click("text=Continue with Campus")
    expect(page.locator("h1")).to_have_text("Choose your name")
    check(page)
    page.fill("[name=username]", "stargazer")
    page.click("main .primary")
    expect(page.locator("main")).to_contain_text("signed in as stargazer")
    page.click("text=Other ways to sign in")
    check(page)
    page.goto("/accounts/logout/?next=/accounts/")
    page.click("main .primary")
    page.click("text=Continue with Campus")
    expect(page.locator("main")).to_contain_text("signed in as stargazer")


def test_adding_a_provider_to_an_account_takes_its_password(page, monkeypatch):
    monkeypatch.setattr(Provider, "subject", "8")
    page.goto("/accounts/signup/?next=/accounts/3rdparty/")
    page.fill("[name=username]", "grace")
    page.fill("[name=password1]", "a long secret")
    page.click("main .primary")
    page.fill("[name=password]", "a long secret")
    check(page)
    page.click("main .primary")
    page.click("text=Continue with Campus")
    expect(page.locator("main")).to_contain_text("has been connected")


def test_orcids_address_is_built_from_the_variables(page):
    page.goto("/accounts/login/")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    # Read, and not followed.
    reply = page.request.post(
        "/accounts/with/orcid/", form={"csrfmiddlewaretoken": token}, max_redirects=0
    )
    assert "url=https://orcid.org/oauth/authorize?client_id=APP-1&" in reply.headers["refresh"]


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_the_pages_fit_and_have_no_axe_violation(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 740})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    for path in ("login", "password/reset", "signup"):
        page.goto(f"/accounts/{path}/")
        check(page)
    for name in ("no good", f"ada{width}"):
        page.fill("[name=username]", name)
        page.fill("[name=password1]", "a long secret")
        with page.expect_navigation():
            page.click("main .primary")
        if name == "no good":
            check(page)
    page.goto("/accounts/email/")
    page.fill("[name=password]", "a long secret")
    with page.expect_navigation():
        page.click("main .primary")
    for path in ("", "email/", "password/change/", "logout/"):
        page.goto(f"/accounts/{path}")
        assert page.url.endswith(f"/accounts/{path}")
        check(page)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_signs_up_once_and_signs_in(browser, served, scripts):
    name = f"twice{scripts}"
    for path, fields in [("signup", ("username", "password1")), ("login", ("login", "password"))]:
        with browser.new_context(base_url=served.url, java_script_enabled=scripts) as context:
            page = context.new_page()
            page.goto(f"/accounts/{path}/?next=/accounts/")
            for field, text in zip(fields, (name, "a long secret"), strict=True):
                page.fill(f"[name={field}]", text)
            page.hover("main .primary")
            for _ in range(2):
                page.mouse.down()
                page.mouse.up()
                time.sleep(0.08)  # The first request is then under way.
            expect(page.locator("main")).to_contain_text(f"signed in as {name}")


DISCOVERY = "/.well-known/openid-configuration"


@pytest.mark.parametrize(
    ("path", "replies"),
    [
        (DISCOVERY, [(200, b"{}")]),
        (DISCOVERY, [None, (503, b"")]),
        ("/token", [(200, b"{}")]),
        ("/userinfo", [(200, b"[]")]),
        ("/userinfo", [(500, b"")]),
    ],
)
def test_a_provider_that_fails_is_reported(browser, served, monkeypatch, path, replies):
    monkeypatch.setattr(Provider, "faults", {path: iter(replies)})
    with browser.new_context(base_url=served.url) as context:
        page = context.new_page()
        page.goto("/accounts/login/")
        page.click("text=Continue with Campus")
        expect(page.locator("h1")).to_have_text("We could not sign you in")
