from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import storages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from games.design.jobs import request_deletion
from games.imports import jobs
from games.tasks.models import Upload
from tests.factories import GameFactory
from tests.imports.importing import picture
from tests.playing import run_jobs
from tests.studio.uploading import press

PETS = "id,text,Label\n1,a,cat\n2,b,CAT\n3,<b>c</b>,dog\n=4,,dog\n"


@pytest.fixture
def game(db):
    game = GameFactory()
    game.labels.all().delete()
    return game


def send(client, game, content=PETS, encoding="utf-8"):
    file = SimpleUploadedFile("pets.csv", content.encode(encoding))
    address = client.post(reverse("admin:game_imports", args=[game.pk]), {"file": file}).url
    assert "<progress" in client.get(address).text
    run_jobs()
    return address


def test_a_preview_stores_nothing_and_the_import_does_what_it_showed(admin_client, game, settings):
    address = send(admin_client, game)
    page = admin_client.get(address).text
    assert "would add 3 tasks" in page
    assert "&lt;b&gt;c" in page
    assert "cat</bdi>: 2" in page
    assert not game.tasks.exists()
    assert not game.labels.exists()
    upload = game.uploads.get()
    assert storages["private"].exists(upload.file)
    assert not settings.MEDIA_ROOT.exists()

    assert "Added 3 tasks" in press(admin_client, address, "import", controls=1)
    jobs.process_upload(upload.pk)
    assert (game.tasks.count(), game.tasks.exclude(truth="").count()) == (3, 2)
    assert not storages["private"].exists(upload.folder)
    rejected = admin_client.get(f"{address}rejected/").getvalue().decode()
    assert """5,'=4,"it has no text""" in rejected


def test_the_designer_maps_columns_and_sees_a_change_before_it_is_imported(admin_client, game):
    address = send(admin_client, game, "nr;wording;other\n1;hello;bye\n")
    assert "nr, wording, other. Choose one below" in admin_client.get(address).text
    assert "hello" in press(admin_client, address, "preview", id="nr", text="wording")
    assert "bye" in press(admin_client, address, "import", text="other")
    assert not game.tasks.exists()
    press(admin_client, address, "import")
    assert game.tasks.get().text == "bye"


def test_an_encoding_is_offered_when_the_text_cannot_be_decoded(admin_client, game):
    address = send(admin_client, game, "id,text\n1,\u0403\u040c\u0452 да\n", "cp1251")
    assert "name its encoding below" in admin_client.get(address).text
    assert "да" in press(admin_client, address, "preview", encoding="cp1251")


def test_an_uploaded_table_reaches_no_file_of_the_server(admin_client, game):
    address = send(admin_client, game, "image\npets.csv\n../../../secret\n")
    assert admin_client.get(address).text.count("in one ZIP") == 2


def test_files_go_when_stale_and_with_their_game(admin_client, game):
    send(admin_client, game)
    send(admin_client, game)
    stale, fresh = game.uploads.all()
    Upload.objects.filter(pk=stale.pk).update(touched_at=timezone.now() - timedelta(days=8))
    jobs.remove_stale_uploads()

    def kept(upload):
        return [storages["private"].exists(name) for name in (upload.folder, upload.rejected_file)]

    assert (kept(stale), kept(fresh)) == ([False, False], [True, True])
    request_deletion(game)
    run_jobs()
    assert not any(kept(fresh))


def test_only_the_games_designers_reach_an_upload(admin_client, client, game):
    address, other = send(admin_client, game), GameFactory()
    client.force_login(user := User.objects.create_user("other"))
    other.memberships.create(user=user, role="designer")
    crossed = reverse("admin:game_rejected_rows", args=[other.pk, game.uploads.get().pk])
    assert {client.get(a).status_code for a in (address, f"{address}rejected/", crossed)} == {404}
    game.memberships.create(user=user, role="reviewer")
    assert client.post(address, {"action": "discard"}).status_code == 403


def test_a_zip_goes_through_preview_and_import_in_a_browser(
    browser, live_server, admin_client, game, tmp_path
):
    with ZipFile(tmp_path / "pets.zip", "w") as archive:
        for name in ("cat/1", "cat/2", "dog/1", "dog/2", "unlabelled/1"):
            archive.writestr(f"pets/{name}.png", picture(name))
        archive.writestr("pets/broken.png", "no picture")
    with browser.new_context() as context:
        session = admin_client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.goto(live_server.url + reverse("admin:game_imports", args=[game.pk]))
        page.get_by_label("File").set_input_files(tmp_path / "pets.zip")
        page.get_by_role("button", name="Preview").click()
        page.wait_for_selector("#working")
        run_jobs()
        page.get_by_label("Controls to keep").fill("1")
        page.get_by_role("button", name="Import").click()
        page.wait_for_selector("#working")
        run_jobs()
        assert "3 for players to solve, and 2 controls" in page.inner_text(".outcome")
        assert "broken.png: not an image" in page.inner_text(".importing")


def test_an_old_page_neither_stops_an_import_nor_discards_its_report(admin_client, game):
    address = send(admin_client, game)
    for state, action in ("importing", "discard"), ("done", "discard"), ("done", "stop"):
        Upload.objects.update(state=state)
        page = admin_client.post(address, {"action": action}, follow=True)
        assert "Nothing was discarded" in page.text

    Upload.objects.update(state="importing")
    assert 'value="stop">Stop' in admin_client.get(address).text
    assert "Stopped." in admin_client.post(address, {"action": "stop"}, follow=True).text
    page = admin_client.post(address, {"action": "import"}, follow=True)
    assert "That file was discarded" in page.text


def test_a_sheet_sent_again_updates_its_tasks_as_the_preview_showed(admin_client, game):
    press(admin_client, send(admin_client, game, "id,text,label,site\n1,a,cat,x\n2,b,,x"), "import")
    address = send(admin_client, game, "id,text,label,site\n1,a,cat,y\n2,b,cat,x")
    page = admin_client.get(address).text
    assert "2 tasks would be updated" in page
    assert "2: label from empty to &#x27;cat&#x27;. It becomes a control." in page
    assert game.tasks.exclude(truth="").count() == 1
    assert "2 tasks updated" in press(admin_client, address, "import")
    assert not game.tasks.filter(truth="").exists()
    assert game.tasks.get(name="1").data["site"] == "y"


def test_no_update_is_made_that_a_preview_did_not_show(admin_client, game):
    first, second = (send(admin_client, game, f"id,text,site\n1,a,{site}") for site in "xy")
    press(admin_client, first, "import")
    assert "changed since the preview" in press(admin_client, second, "import")
    assert game.tasks.get().data == {"site": "x"}

    press(admin_client, send(admin_client, game, "id,text,site\n1,a,z"), "import")
    assert "changed since the preview" in press(admin_client, second, "import")
    assert "1 task updated" in press(admin_client, second, "import")
    assert game.tasks.get().data == {"site": "y"}


def test_stored_tasks_switch_roles_only_after_a_preview(admin_client, game):
    press(admin_client, send(admin_client, game), "import")
    address = send(admin_client, game)
    assert "Nothing is stored yet" in press(admin_client, address, "import", controls=1)
    assert not game.tasks.filter(truth="").exists()
    press(admin_client, address, "import")
    assert game.tasks.filter(truth="").count() == 1


def test_a_table_too_large_for_the_web_process_is_sent_to_the_command(
    admin_client, game, monkeypatch
):
    monkeypatch.setattr("games.imports.allowance.MAX_MEMORY", 100)
    assert "or use `gwap import`" in admin_client.get(send(admin_client, game)).text


def test_the_column_of_ids_comes_back_when_row_numbers_are_turned_off(admin_client, game):
    address = send(admin_client, game, "id,text\nk7,a")
    press(admin_client, address, "preview", row_numbers=True)
    press(admin_client, address, "preview", row_numbers=False)
    press(admin_client, address, "import")
    assert game.tasks.get().name == "k7"
