from django.contrib import admin
from django.urls import include, path

from games.studio.setup import make_first_admin
from gwap.health import health

urlpatterns = [
    path("health/", health),
    path("admin/", admin.site.urls),
    path("api/", include("games.api.urls")),
    path("accounts/", include("games.play.accounts.urls")),
    path("setup/<str:token>/", make_first_admin, name="setup"),
    path("", include("games.play.urls")),
]

handler404 = "games.play.views.not_found"
handler500 = "gwap.health.server_error"
