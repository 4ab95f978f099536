from django import template
from django.contrib import admin
from django.http import HttpRequest

register = template.Library()


@register.filter
def may_enter_admin(request: HttpRequest) -> bool:
    return admin.site.has_permission(request)
