"""Media and private files in one bucket, which only the site reads."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from errno import EIO, ENOENT
from typing import Any
from uuid import uuid4

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

from games.files.storages import Media


@contextmanager
def as_os_error() -> Iterator[None]:
    """Callers handle a bucket's failure as they do a disk's."""
    try:
        yield
    except ClientError as error:
        missing = error.response["ResponseMetadata"]["HTTPStatusCode"] == 404
        raise OSError(ENOENT if missing else EIO, str(error)) from error
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(EIO, str(error)) from error


class Reader(io.RawIOBase):
    """Streams from any offset. The library's own file first loads the whole object into memory."""

    def __init__(self, stored: Any) -> None:
        self.stored, self.position = stored, 0
        self.body: Any = None
        self.size: int = stored.content_length

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self.position, self.size)[whence]
        if target != self.position:
            self.hang_up()
            self.position = target
        return target

    @as_os_error()
    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        self.body = self.body or self.stored.get(Range=f"bytes={self.position}-")["Body"]
        data = self.body.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def hang_up(self) -> None:
        if self.body:
            self.body.close()
        self.body = None

    def close(self) -> None:
        self.hang_up()
        super().close()


class BucketStorage(S3Storage):  # type: ignore[misc]
    # A bucket that is down must not hold the web's few threads for minutes.
    client_config = Config(connect_timeout=2, read_timeout=20, retries={"total_max_attempts": 3})

    @as_os_error()
    def _open(self, name: str, mode: str = "rb") -> File:
        reader = Reader(self.bucket.Object(self._normalize_name(name)))
        file = File(io.BufferedReader(reader), name)
        file.size = reader.size
        return file

    @as_os_error()
    def _save(self, name: str, content: File) -> str:
        return str(super()._save(name, content))

    @as_os_error()
    def is_public(self) -> bool:
        """Whether a file stored here can be read with no credentials."""
        name = self.save(f"probe-{uuid4().hex}", ContentFile(b"?"))
        try:
            self.unsigned_connection.Object(self.bucket_name, self._normalize_name(name)).get()
        except ClientError:
            return False
        finally:
            self.delete(name)
        return True


class BucketMediaStorage(Media, BucketStorage):
    pass
