from django.views import View, generic


class Gate(generic.TemplateView):
    template_name = "gate.html"


class Shown(View):
    def get(self, request, pk): ...


class Keeper(Shown):
    def post(self, request, pk): ...


def keepers(request): ...


def site_map(request, year): ...
