from flask import Blueprint
from flask.views import MethodView, View

blueprint = Blueprint("sheds", __name__)


class Stored(MethodView):
    def get(self, name):
        return name


class Tool(Stored):
    def put(self, name):
        return name


class Door(View):
    methods = ("POST",)

    def dispatch_request(self):
        return "open"


blueprint.add_url_rule("/tools/<name>", view_func=Tool.as_view("tool"))
blueprint.add_url_rule("/door", view_func=Door.as_view("door"))
