from pathlib import Path
from tempfile import TemporaryFile

PROBE_BYTES = 128 * 1024  # enough for a few transactions


def write_failure(folder: Path) -> str:
    """Why the folder takes no more data, if so. A count of free bytes would miss a quota."""
    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(PROBE_BYTES))
    except OSError as error:
        return f"Cannot write in {folder}: {error.strerror}."
    return ""
