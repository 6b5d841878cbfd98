from django.urls import path
from rest_framework import mixins, routers, viewsets
from rest_framework.decorators import action, api_view


class Animals(viewsets.ReadOnlyModelViewSet):
    lookup_field = "name"

    def list(self, request): ...

    @action(detail=True, methods=["post"], url_path="feed-now")
    def feed(self, request, name): ...


class Pens(mixins.CreateModelMixin, viewsets.GenericViewSet):
    @action(detail=False)
    def empty(self, request): ...


@api_view(["GET", "POST"])
def tickets(request): ...


router = routers.SimpleRouter()
for prefix, viewset in [("animals", Animals), ("pens", Pens)]:
    router.register(prefix, viewset, basename=prefix)

urlpatterns = [path("tickets/", tickets)]
