from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path

from zoo import api, views

keepers = [path("<int:pk>/", views.Keeper.as_view()), path("", login_required(views.keepers))]

urlpatterns = [
    path("", views.Gate.as_view(), name="gate"),
    path(settings.STAFF_PATH, include(keepers)),
    path("api/", include(api.router.urls)),
    path("api/", include("zoo.api")),
]
urlpatterns += [re_path(r"^maps/(?P<year>[0-9]{4})/$", views.site_map)]
