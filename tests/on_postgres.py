"""`python -m tests.on_postgres [pytest's arguments]`: the database tests, on a scratch server."""

import os
import subprocess
import sys

from tests.services import postgres_server

if __name__ == "__main__":
    with postgres_server(migrated=False) as url:
        command = [sys.executable, "-m", "pytest", "--database-tests", *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | {"TEST_DATABASE_URL": url}))
