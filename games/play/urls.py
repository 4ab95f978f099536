from django.urls import include, path, re_path

from games.play import cards, lessons, media, privacy, rewards, views

urlpatterns = [
    path("games/<slug:slug>/rounds/<int:round_id>/", cards.round_page, name="round"),
    re_path(r"^media/(?P<name>(?:[0-9a-f]{2}/)?[0-9a-f]{32}\.[a-z0-9]{3,4})\Z", media.item),
    path("games/<slug:slug>/", views.game_page, name="game"),
    path("games/<slug:slug>/tutorial/<int:number>/", lessons.tutorial_page, name="tutorial"),
    path("games/<slug:slug>/guide/", lessons.guide_page, name="guide"),
    path("games/<slug:slug>/bundle.zip", views.bundle, name="bundle"),
    path("games/<slug:slug>/next-player/", views.next_player_page, name="next-player"),
    path("privacy/", privacy.privacy_page, name="privacy"),
    path("privacy/my-data.json", privacy.own_data, name="own-data"),
    path("privacy/erase/", privacy.erase_page, name="erase"),
    path("", views.home, name="home"),
    path("games/<slug:slug>/leaderboard/", rewards.leaderboard_page, name="leaderboard"),
    path("profile/", rewards.profile_page, name="profile"),
    path("i18n/", include("django.conf.urls.i18n")),
]
