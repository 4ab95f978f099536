from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from games.jobs.models import Job
from games.jobs.queue import JOBS, start_again
from games.studio.admin.browsing import BrowsingAdmin


@admin.register(Job)
class JobAdmin(BrowsingAdmin):
    """Background work that is waiting, running or failed. Finished jobs leave the list."""

    list_display = fields = ("name", "subject", "state", "attempts", "error")
    list_filter = ["state"]
    ordering = ["state", "-pk"]  # Failed jobs come first.
    actions = ["retry"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.change_job")

    @admin.action(description="Try selected failed jobs again", permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        failed = list(queryset.filter(state=Job.State.FAILED, name__in=JOBS))
        for job in failed:
            start_again(JOBS[job.name], job.subject)
        self.message_user(request, f"Failed jobs started again: {len(failed)}.")
