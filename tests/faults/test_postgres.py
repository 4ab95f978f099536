"""One process on PostgreSQL, whose own writes go on when that process's files cannot grow."""

from tests.faults import scenes
from tests.faults.rig import Jobs
from tests.services import wait_for

SERVERS = ["postgres"]


def test_the_worker_thread_recovers_from_cut_connections(rig):
    scenes.cut_connections_during_jobs(rig)


def test_a_full_disk_leaves_no_part_of_an_image_or_an_export(rig):
    jobs = Jobs(rig)
    before = set(rig.folder.glob("media/*/*")), set(rig.folder.glob("private/exports/*"))
    with rig.full_disk(jobs.pid, room=500):
        rig.open_gates()
        for outages in range(1, 5):  # more than a job's three tries
            failed = (
                f"SELECT id FROM jobs_job WHERE name = 'process_upload' AND outages = {outages}"
            )
            if outages > 1:
                rig.sql("UPDATE jobs_job SET due_at = now() WHERE name = 'process_upload'")
            wait_for(lambda failed=failed: rig.sql(failed))
        assert "File too large" in jobs.errors()["process_upload"]
        wait_for(lambda: jobs.download().json()["detail"] == "File too large.")
    assert (set(rig.folder.glob("media/*/*")), set(rig.folder.glob("private/exports/*"))) == before
    assert not list(rig.folder.glob("writing/*/.*.partial"))

    jobs.export = rig.api("POST", "games/played/exports/", what="answers").json()["id"]
    rig.sql("UPDATE jobs_job SET due_at = now() WHERE name = 'process_upload'")
    jobs.finish()
