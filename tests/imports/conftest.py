import pytest
from PIL import Image


@pytest.fixture
def table(tmp_path):
    def write(content, encoding="utf-8"):
        path = tmp_path / "source" / "table.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding=encoding)
        return path

    return write


@pytest.fixture
def folder(tmp_path):
    def draw(*names):
        for name in names:
            path = tmp_path / "source" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.effect_noise((48, 48), 60).save(path)
        return tmp_path / "source"

    return draw
