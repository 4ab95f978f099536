from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.files.storage import Storage

from games.catalog.storage import FolderStorage
from games.tasks.addresses import is_address
from games.tasks.items import files_of


def stored_files(image: str, items: Mapping[str, Any]) -> list[str]:
    """The names of a task's files in the media storage. A linked image has none."""
    return [name for name in (image, *files_of(items)) if name and not is_address(name)]


class Media(Storage):
    """The name of a linked image is its address, so `task.image.url` serves for both kinds."""

    def url(self, name: str | None) -> str:
        """Never a bucket's own address, whose replies give each file's date."""
        return name if name and is_address(name) else f"{settings.MEDIA_URL}{name}"

    def delete(self, name: str) -> None:
        if not is_address(name):
            super().delete(name)


class MediaStorage(Media, FolderStorage):
    pass
