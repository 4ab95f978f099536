import re
import sys
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import get_commands

from gwap.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_their_anchors_resolve(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {ROOT / path for path, _ in links(ROOT / "README.md")}


def test_the_diagram_shows_the_relations_of_the_models():
    models = {model.__name__: model for model in apps.get_models()}
    glossary = (ROOT / "docs/glossary.md").read_text("utf-8")
    lines = re.findall(r"(\w+) \|([|o])--o([|{]) (\w+) :", glossary)
    assert len(lines) == glossary.count(" : ") > 0
    for parent, least, most, child in lines:
        (field,) = (f for f in models[child]._meta.fields if f.related_model is models[parent])
        assert (field.null, field.one_to_one) == (least == "o", most == "|"), field


def test_the_help_lists_exactly_our_commands(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["gwap", "--help"])
    main()
    ours = {name for name, app in get_commands().items() if app.startswith(("gwap", "games."))}
    assert set(re.findall(r"^  (\w+)", capsys.readouterr().out, flags=re.M)) == ours
