import secrets
import sys
from pathlib import Path

from django.core.files import locks

# The lengths differ, so that a key that release 0.1.0 made can be told from a later one.
KEY_LENGTH = 64
KEY_LENGTH_IN_0_1_0 = 67


def secret_key(given: str, path: Path) -> str:
    """The key that the operator gave, or else the one in `path`."""
    if given.startswith("$") and path.exists():
        stored = path.read_text().strip()
        if stored != given and len(stored) == KEY_LENGTH_IN_0_1_0:
            sys.exit(
                "gwap 0.1.0 ignored a GWAP_SECRET_KEY that starts with $, and used the key in "
                f"{path}. Unset GWAP_SECRET_KEY to go on with that one. Or rename that file to "
                "use yours: then every player is signed out, guests lose their points, and "
                "workers get new pseudonyms in exports."
            )
    return given or stored_secret(path)


def stored_secret(path: Path) -> str:
    """The secret in `path`, made on first use and readable by its owner alone."""
    path.touch(mode=0o600)
    with path.open("r+") as file:
        locks.lock(file, locks.LOCK_EX)  # processes that start together must agree
        if not (secret := file.read().strip()):
            file.write(secret := secrets.token_urlsafe(KEY_LENGTH)[:KEY_LENGTH])
        return secret
