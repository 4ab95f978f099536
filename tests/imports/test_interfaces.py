"""The command, the admin and the API make the same tasks of a file, with the same choices."""

import json
from base64 import b64encode

import pytest
from django.urls import reverse

from tests.api.calling import member
from tests.factories import GameFactory
from tests.imports.importing import pictures, run, truths, write
from tests.playing import run_jobs
from tests.studio.uploading import press

pytestmark = pytest.mark.django_db

LOCATIONS = json.dumps(json.dumps({"0": "https://photos.test/1.jpg"})).replace('\\"', '""')
SPLITS = {f"{split}/metadata.csv": "file_name,label\n1.png,fox" for split in ("train", "test")}
CAMERAS = pictures("cam1/1.png", "cam2/1.png")
# Each case has a file's name and content, the choices, and the tasks with their known answers.
CASES = {
    "splits": (
        ("in.zip", SPLITS | pictures("train/1.png", "test/1.png")),
        {},
        {"train/1.png": "fox", "test/1.png": "fox"},
    ),
    "cameras": (("in.zip", CAMERAS), {"folder_labels": False}, dict.fromkeys(CAMERAS, "")),
    "confirmed folders": (
        ("in.zip", CAMERAS),
        {"folder_labels": True},
        {"cam1/1.png": "cam1", "cam2/1.png": "cam2"},
    ),
    "other files": (
        ("in.zip", {"a.csv": "image,truth\n1.png,fox"} | pictures("1.png", "2.png")),
        {"other_files": True},
        {"1.png": "fox", "2.png": ""},
    ),
    "text files": (
        ("in.zip", {"good/1.txt": "Lovely", "bad/1.txt": "Cold"}),
        {},
        {"good/1.txt": "good", "bad/1.txt": "bad"},
    ),
    "zooniverse": (("in.csv", f"subject_id,locations\n7,{LOCATIONS}"), {"link": True}, {"7": ""}),
    "row numbers": (
        ("in.csv", "text,truth\na,NA\na,fox"),
        {"row_numbers": True},
        {"1": "", "2": "fox"},
    ),
    "header row": (
        ("in.csv", "id,text,truth\nsome,notes,here\nid,text,site\n1,a,x"),
        {"header_row": 3},
        {"1": ""},
    ),
    "spellings": (
        ("in.csv", "id,text,truth\n1,a,fox\n2,b,Fox."),
        {"labels": ["fox"]},
        {"1": "fox", "2": "fox"},
    ),
}


def by_command(game, path, choices, request):
    def option(name, value):
        name = name.replace("_", "-")
        if isinstance(value, bool):
            return f"--{name}" if value else f"--no-{name}"
        return f"--{name}={','.join(value) if isinstance(value, list) else value}"

    run(path, *map(option, choices, choices.values()), slug=game.slug)


def by_admin(game, path, choices, request):
    client = request.getfixturevalue("admin_client")
    with path.open("rb") as file:
        address = client.post(reverse("admin:game_imports", args=[game.pk]), {"file": file}).url
    run_jobs()
    assert choices.keys() <= client.get(address).context["form"].fields.keys()
    press(client, address, "preview", **choices)
    press(client, address, "import")


def by_api(game, path, choices, request):
    files = {path.name: b64encode(path.read_bytes()).decode()}
    member(game)(
        "POST", f"games/{game.slug}/tasks/", {"file": path.name, "files": files, **choices}
    )


@pytest.mark.parametrize("send", [by_command, by_admin, by_api])
@pytest.mark.parametrize("case", CASES)
def test_each_interface_gives_the_same_tasks(request, tmp_path, case, send):
    (name, content), choices, expected = CASES[case]
    path = tmp_path / name
    write(path, content) if isinstance(content, dict) else path.write_text(content)
    game = GameFactory(labels=[])
    send(game, path, choices, request)
    assert truths(game.slug) == expected


def test_the_api_words_advice_with_its_own_fields_and_updates_when_asked(tmp_path):
    game = GameFactory(labels=[])
    api, path = member(game), f"games/{game.slug}/tasks/"
    files = {"in.zip": b64encode(write(tmp_path / "in.zip", CAMERAS).read_bytes()).decode()}
    (advice,) = api("POST", path, {"file": "in.zip", "files": files}, 400)["fields"]["file"]
    assert advice.endswith("Or say what the folders are with folder_labels.")

    api("POST", path, {"tasks": [{"text": "a"}], "labels": ["cat", "dog"]})
    body = {"tasks": [{"sentence": "a", "truth": "cat"}], "columns": {"text": "sentence"}}
    held = api("POST", path, body)
    assert "truth from empty to 'cat'" in held["rejected"][0]["detail"]
    assert held["notes"][-1].endswith("import again with update.")
    assert api("POST", path, body | {"update": True})["updated"] == 1
    ((name, label),) = truths(game.slug).items()
    assert label == "cat"
    api("POST", path, {"tasks": [{"id": name, "truth": "dog"}], "update": True})
    assert truths(game.slug) == {name: "dog"}


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "tasks"),
        ({"file": "gone.csv"}, "file"),
        ({"tasks": [{"text": "a"}], "columns": {"colour": "x"}}, "columns"),
    ],
)
def test_the_api_names_the_field_at_fault(body, field):
    game = GameFactory()
    assert field in member(game)("POST", f"games/{game.slug}/tasks/", body, 400)["fields"]
