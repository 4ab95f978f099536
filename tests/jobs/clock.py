from django.utils import timezone

from games.jobs.models import Job


def let_waits_end():
    Job.objects.update(due_at=timezone.now())
