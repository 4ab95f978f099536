"""A plain form, sent while the site cannot be reached."""
# ruff: noqa: F811

from django.contrib.auth.models import User
from playwright.sync_api import expect

from games.catalog.models import Game
from tests.site.test_access import world  # noqa: F401
from tests.studio.signed_in import tab  # noqa: F401

NOTICE = "The site cannot be reached"


def test_an_admin_form_keeps_its_input_offline_and_is_then_sent_by_its_own_button(tab, world):
    address = f"/admin/catalog/game/{world.game.pk}/change/"
    tab.goto(address)
    tab.fill("#id_name", "Birds")
    tab.context.set_offline(True)
    tab.click("[name=_continue]")
    expect(tab.get_by_text(NOTICE)).to_be_in_viewport()

    tab.context.set_offline(False)
    with tab.expect_navigation():
        tab.click("[name=_continue]")
    assert Game.objects.get(pk=world.game.pk).name == "Birds"
    assert tab.url.endswith(address)
    assert "You may edit it again" in tab.inner_text(".messagelist")


def test_a_players_form_keeps_its_input_while_a_proxy_finds_the_site_down(browser, live_server):
    page = browser.new_page(base_url=live_server.url)
    page.goto("/accounts/signup/")
    page.fill("#id_username", "ada")
    page.fill("#id_password1", "a long test password")
    waiting, form = [], page.locator("form:has(#id_username)")
    page.route("**", lambda route: waiting.append(route))
    page.keyboard.press("Enter")
    expect(form).to_have_css("opacity", "0.6")
    waiting[0].fulfill(status=502)
    expect(page.get_by_text(NOTICE)).to_be_in_viewport()
    expect(form).to_have_css("opacity", "1")

    page.unroute("**")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert User.objects.get().check_password("a long test password")


def test_a_browser_too_old_for_the_check_still_sends_its_forms(browser, live_server):
    page = browser.new_page(base_url=live_server.url)
    page.add_init_script(  # Safari 15 has neither.
        "delete AbortSignal.timeout; delete HTMLFormElement.prototype.requestSubmit"
    )
    page.goto("/accounts/signup/")
    page.fill("#id_username", "ada")
    page.fill("#id_password1", "a long test password")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert User.objects.get().username == "ada"
