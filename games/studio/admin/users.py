from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from games.players.accounts import owned_only_by
from games.studio.receivers import GONE

LOST = "Their player name, e-mail address and roles. Their answers and lines in histories stay."


class AccountForm(UserChangeForm):
    def clean_username(self) -> str:
        # Sign-in ignores case. Django checks that for a new user only.
        name: str = self.cleaned_data["username"]
        twins = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        if "username" in self.changed_data and twins.exists():
            raise self.instance.unique_error_message(User, ["username"])
        return name


admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin):
    form = AccountForm

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).exclude(username=GONE)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django's own list would include their lines in games' histories, which are kept.
        users = list(objs)
        refusals = [
            f"“{game}” would have no owner. Name another on its Team tab, or delete it first."
            for game in owned_only_by(users)
        ]
        return [*map(str, users), [LOST]], {"users": len(users)}, set(), refusals
