from contextlib import ExitStack
from importlib import import_module

import pytest

from tests.services import free_port, postgres_server, redis_server


@pytest.fixture(scope="module")
def running_rig(request, tmp_path_factory):
    """With the servers that the module's SERVERS names."""
    pytest.importorskip("resource", reason="needs Unix signals and limits")
    servers = request.module.SERVERS
    with ExitStack() as stack:
        database = stack.enter_context(postgres_server()) if "postgres" in servers else ""
        broker, port = stack.enter_context(ExitStack()), free_port()
        redis = broker.enter_context(redis_server(port)) if "redis" in servers else ""
        folder = tmp_path_factory.mktemp("faults") / "site"
        rig = import_module("tests.faults.rig").Rig(folder, database, redis)
        rig.stop_redis = broker.close
        rig.start_redis = lambda: broker.enter_context(redis_server(port))
        stack.callback(lambda: [rig.kill(name) for name in list(rig.processes)])
        yield rig


@pytest.fixture
def rig(running_rig):
    for name in running_rig.names:
        if name not in running_rig.processes:
            running_rig.start(name)
    yield running_rig
    running_rig.open_gates()
    print(running_rig.log.read_text(errors="replace")[-2500:])
