"""The schema and its page, which loads nothing from another site."""

from pathlib import Path

import drf_spectacular_sidecar
from csp.constants import SELF
from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views import static
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView

from games.api.access import AddressThrottle
from games.api.endpoints import no_store

SWAGGER = Path(drf_spectacular_sidecar.__file__).parent / "static/drf_spectacular_sidecar"

schema = no_store(SpectacularJSONAPIView.as_view(throttle_classes=[AddressThrottle]))


@require_safe
@no_store
@csp_update({"img-src": [SELF, "data:"]})
def docs_page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@require_safe
@cache_control(no_cache=True)
def docs_file(request: HttpRequest, name: str) -> HttpResponseBase:
    """Serve Swagger UI's two files straight from its package, which is not an installed app."""
    return static.serve(request, name, str(SWAGGER / "swagger-ui-dist"))
