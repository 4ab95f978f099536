from django.contrib.auth.models import User

from tests.factories import GameFactory


def test_the_home_page_links_to_the_admin_for_a_games_staff(client, db):
    link = 'href="/admin/catalog/game/"'
    game, user = GameFactory(), User.objects.create_user("ann")
    client.force_login(user)
    assert link not in client.get("/").text
    game.memberships.create(user=user, role="reviewer")
    assert link in client.get("/").text
