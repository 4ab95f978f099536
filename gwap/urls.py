from django.contrib import admin
from django.urls import include, path, re_path

from games.api.entrance import enter
from gwap.health import health

urlpatterns = [
    path("health/", health),
    path("admin/", admin.site.urls),
    re_path(r"^api/", enter),
    path("accounts/", include("games.play.accounts")),
    path("", include("games.studio.urls")),
    path("", include("games.play.urls")),
]

handler404 = "games.play.not_found.not_found"
handler500 = "gwap.failing.server_error"
