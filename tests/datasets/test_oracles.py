"""The programs that researchers use read what gwap writes."""

from functools import partial
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from games.rounds.models import Card
from tests.datasets.games import LOUVRE, LYON, PARIS, WITHIN, link_game, picture_game, write_bundle

needs = partial(pytest.importorskip, reason="needs the oracles extra: make test-oracles")
pandas, parquet, rdflib = needs("pandas"), needs("pyarrow.parquet"), needs("rdflib")
crowdkit, mlcroissant = needs("crowdkit.aggregation"), needs("mlcroissant")
datasets = needs("datasets")

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore")]
LABELS = {"007": "cat", "NA": "cat", "a #1 é.jpg": "=dog é"}


@pytest.fixture
def export(tmp_path):
    def run(game, name):
        call_command("export", game.slug, what=name.split(".")[0], out=str(tmp_path / name))
        return tmp_path / name

    return run


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    choices = {"media": True, "columns": ["site"], "citation": "Cite us.", "creator": "A lab"}
    with write_bundle(picture_game(), **choices).open() as file:
        ZipFile(file).extractall(tmp_path / "bundle")
    return tmp_path / "bundle"


def test_pandas_reads_each_format(export):
    game = picture_game()
    text = pandas.read_csv(export(game, "labels.csv"), dtype=str, keep_default_na=False)
    lines = pandas.read_json(export(game, "labels.jsonl"), lines=True, dtype=False)
    typed = pandas.read_parquet(export(game, "labels.parquet"))
    assert dict(text[["task", "label"]].values) == LABELS | {"a #1 é.jpg": "'=dog é"}
    for frame in (lines, typed):
        assert dict(frame[["task", "label"]].values) == LABELS
        assert set(pandas.to_datetime(frame["solved_at"])) == {game.rounds.get(number=2).closed_at}


def test_pyarrow_finds_typed_columns_and_exact_values(export):
    table = parquet.read_table(export(picture_game(), "answers.parquet"))
    assert list(map(str, table.schema.types)) == [
        *("string", "string", "string", "int64", "bool", "double", "double"),
        *("timestamp[us, tz=UTC]", "string"),
    ]
    read = {(row["task"], row["seconds"], row["answered_at"]) for row in table.to_pylist()}
    assert read == set(Card.objects.values_list("task__name", "seconds", "answered_at"))


def test_crowd_kit_finds_the_games_labels_in_its_answers(export):
    answers = pandas.read_parquet(export(picture_game(), "answers.parquet"))
    for method in (crowdkit.MajorityVote(), crowdkit.DawidSkene()):
        assert method.fit_predict(answers).to_dict() == LABELS


def test_rdflib_finds_the_accepted_links_and_the_rejected_ones(export):
    game, iri = link_game(), rdflib.URIRef
    graph = rdflib.Graph().parse(export(game, "links.jsonld"))
    assert {triple for triple in graph if isinstance(triple[0], iri)} == {
        (iri(LOUVRE), iri(WITHIN), iri(PARIS)),
        (
            iri(f"urn:gwap:task:{game.slug}:a%20b"),
            rdflib.DCTERMS.relation,
            rdflib.Literal("Re:Zero"),
        ),
    }
    rejected = graph.query(
        "SELECT ?s ?o ?score { [] a rdf:Statement; rdf:subject ?s; rdf:object ?o; "
        "<urn:gwap:accepted> false; <urn:gwap:score> ?score }"
    )
    found = {(str(s), str(o), score.value) for s, o, score in rejected}
    assert found == {(LOUVRE, LYON, 0), (f"{LOUVRE}2", LYON, 0)}


def test_mlcroissant_validates_the_bundle_and_reads_its_records(bundle):
    dataset = mlcroissant.Dataset(bundle / "croissant.json")
    assert not dataset.metadata.ctx.issues.warnings
    labels = list(dataset.records("labels"))
    assert {r["labels/task"].decode(): r["labels/label"].decode() for r in labels} == LABELS
    assert {r["labels/site"] for r in labels} == {b"00", b"01", b"02"}
    assert [r["answers/round"] for r in dataset.records("answers")] == [1, 1, 1, 2, 2, 2]


def test_hugging_face_loads_the_images_and_the_tables(bundle, tmp_path):
    load = partial(datasets.load_dataset, split="train", cache_dir=str(tmp_path / "cache"))
    images = load("imagefolder", data_dir=str(bundle / "images"))
    assert {row["task"]: (row["label"], row["image"].width) for row in images} == {
        task: (label, width) for width, (task, label) in enumerate(LABELS.items(), 8)
    }
    assert len(load(str(bundle), "answers")) == 6
