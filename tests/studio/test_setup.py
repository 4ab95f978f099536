from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from games.studio.setup import setup_path

pytestmark = pytest.mark.django_db


def account(name="owner", password="spiral arms at dawn"):
    return {"username": name, "password1": password, "password2": password}


def test_the_link_makes_one_admin_and_signs_them_in(client):
    path = setup_path()
    assert setup_path() == path
    assert "There is no game yet" in client.post(path, account(), follow=True).text
    assert User.objects.get().is_superuser
    assert setup_path() is None
    User.objects.all().delete()
    assert Client().post(path, account("second")).status_code == 404


def test_a_weak_password_is_refused_and_the_link_still_works(client):
    assert "too common" in client.post(setup_path(), account(password="password")).text
    assert not User.objects.exists()
    assert client.post(setup_path(), account()).status_code == 302


@pytest.mark.parametrize("path", ["/setup/", "/setup/guess/", "/setup/é/"])
def test_there_is_no_page_without_the_token(client, path):
    setup_path()
    assert client.post(path, account()).status_code == 404


def test_an_admin_made_another_way_ends_the_link(client):
    path = setup_path()
    User.objects.create_superuser("other")
    assert client.get(path).status_code == 404


def test_two_submits_at_once_make_one_admin(monkeypatch):
    path, both_valid, save = setup_path(), Barrier(2, timeout=20), UserCreationForm.save

    def save_together(*args, **options):
        both_valid.wait()
        return save(*args, **options)

    def submit(name):
        try:
            return Client().post(path, account(name)).status_code
        finally:
            connection.close()

    monkeypatch.setattr(UserCreationForm, "save", save_together)
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(submit, "ab")) == [302, 404]
    assert User.objects.count() == 1


def test_the_login_page_points_to_the_terminal_until_there_is_an_admin(client):
    token = setup_path().split("/")[2]
    page = client.get("/admin/login/").text
    assert "Look in the terminal" in page
    assert token not in page
    User.objects.create_superuser("owner")
    assert "terminal" not in client.get("/admin/login/").text
