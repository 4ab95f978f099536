"""The real settings on a scratch data folder, never the user's site."""

import atexit
import gc
import os
import shutil
import sys
import tempfile


def scratch_folder(parent=None):
    folder = tempfile.mkdtemp(prefix="gwap-tests-", dir=parent)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


gc.set_threshold(20_000)  # as in a web process

# Without cached bytecode, every process that a test starts would compile gwap again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

for name in [name for name in os.environ if name.startswith("GWAP_")]:
    del os.environ[name]
os.environ.update(
    GWAP_DATA_DIR=scratch_folder(),
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL="",
)

from gwap.settings import *  # noqa: E402, F403
from gwap.settings import DATABASE_URL, DATABASES  # noqa: E402

if DATABASE_URL:
    DATABASES["default"]["TEST"] = {"NAME": f"test_gwap_{os.getpid()}"}
else:
    # A file, because SQLite's in-memory database fails under threads. On Linux the file is kept
    # in memory, so that a commit does not wait for the disk.
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch_folder(in_memory)}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would start by listing every static file.
