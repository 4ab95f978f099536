"""Where media and private files are kept, when that is a folder."""

from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage

from games.files.disk import partial_in, put_in_place
from games.files.downloads import is_address


class FolderStorage(FileSystemStorage):
    """Django's own leaves half a file on a full disk, and an empty one after a power cut."""

    def _save(self, name: str, content: File) -> str:
        # Unfinished files stay in the top folder, so that a sweep need not read the others.
        with partial_in(Path(self.location)) as partial:
            super()._save(partial.name, content)  # type: ignore[misc]
            put_in_place(partial, Path(self.path(name)))
        return name


class Media(Storage):
    """The name of a linked image is its address, so `task.image.url` serves for it too."""

    def url(self, name: str | None) -> str:
        """This is never a bucket's own address, whose replies would give each file's date."""
        return name if name and is_address(name) else f"{settings.MEDIA_URL}{name}"

    def delete(self, name: str) -> None:
        if not is_address(name):
            super().delete(name)


class MediaStorage(Media, FolderStorage):
    pass
