from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from games.api import docs, exports, games, labels, lobby, players, results, rounds, tasks
from games.api.endpoints import no_store, no_such_path

for_staff = [
    path("", games.GameView.as_view()),
    path("settings/", games.SettingsView.as_view()),
    path("labels/", labels.LabelsView.as_view()),
    path("labels/<int:key>/", labels.LabelView.as_view()),
    path("tasks/", tasks.TasksView.as_view()),
    path("results/", results.ResultsView.as_view()),
    path("statistics/", results.StatisticsView.as_view()),
    path("exports/", exports.ExportsView.as_view()),
    path("exports/<int:id>/", exports.ExportView.as_view()),
    path("exports/<int:id>/file/", exports.ExportFileView.as_view()),
]
for_players = [
    path("", lobby.PlayableGameView.as_view()),
    path("lessons/", lobby.LessonsView.as_view()),
    path("leaderboard/", lobby.LeaderboardView.as_view()),
    path("rounds/", rounds.RoundsView.as_view()),
    path("rounds/<int:id>/", rounds.RoundView.as_view()),
    path("rounds/<int:id>/answers/", rounds.AnswersView.as_view()),
]
version_1: list[URLPattern | URLResolver] = [
    path("games/", games.GamesView.as_view()),
    path("games/<slug:slug>/", include(for_staff)),
    path("guests/", players.GuestsView.as_view()),
    path("sign-in/", players.SignInView.as_view()),
    path("sign-out/", players.SignOutView.as_view()),
    path("me/", players.MeView.as_view()),
    path("me/data/", players.OwnDataView.as_view()),
    path("play/", lobby.LobbyView.as_view()),
    path("play/<slug:slug>/", include(for_players)),
    path("schema/", docs.schema),
    path("docs/", docs.docs_page),
    re_path(r"^docs/(?P<name>swagger-ui\.css|swagger-ui-bundle\.js)\Z", docs.docs_file),
    path("", no_store(RedirectView.as_view(url="docs/"))),
]
urlpatterns = [path("v1/", include(version_1)), re_path("", no_such_path)]
