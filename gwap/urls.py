from django.contrib import admin
from django.urls import include, path, re_path

from games.api.entrance import enter
from games.studio.setup import make_first_admin
from gwap.health import health

urlpatterns = [
    path("health/", health),
    path("admin/", admin.site.urls),
    re_path(r"^api/", enter),
    path("accounts/", include("games.play.accounts.urls")),
    path("setup/<str:token>/", make_first_admin, name="setup"),
    path("", include("games.play.urls")),
]

handler404 = "games.play.views.not_found"
handler500 = "gwap.health.server_error"
