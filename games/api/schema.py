"""What the OpenAPI schema says beyond the views and serializers."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from games.api.errors import Error


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name, priority = "games.api.access.KeyAuthentication", "key", 1
    about = "An API key, made in the admin. It has its owner's roles."

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": self.about}


class TokenScheme(KeyScheme):  # type: ignore[no-untyped-call]
    target_class, name = "games.api.access.TokenAuthentication", "token"
    about = "A player's token, from `/guests/` or `/sign-in/`."


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        """The reference has a section for each module of views."""
        module = self.view.__module__.removeprefix("games.api.")
        return ["play" if module in ("lobby", "rounds") else module]

    def get_operation(self, *args: Any, **options: Any) -> Any:
        """A docstring's first paragraph is the summary. Any operation can give an error."""
        if operation := super().get_operation(*args, **options):
            summary, _, operation["description"] = operation["description"].partition("\n\n")
            operation["summary"] = summary.removesuffix(".")
            content = {"schema": self.resolve_serializer(Error, "response").ref}
            error = {"description": "Refused.", "content": {"application/json": content}}
            operation["responses"]["4XX"] = error
            if not self.view.permission_classes:
                operation.setdefault("security", []).append({})
        return operation
