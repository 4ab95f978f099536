from django.conf import settings
from django.core.wsgi import get_wsgi_application

from gwap.celery import start_worker_thread

application = get_wsgi_application()

if not settings.REDIS_URL:
    start_worker_thread()
