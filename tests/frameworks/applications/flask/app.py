from flask import Flask
from garden import beds, sheds
from garden.api import api_blueprint

PREFIX = "/garden"


def create_app():
    app = Flask(__name__)
    for blueprint in (beds.blueprint, sheds.blueprint):
        app.register_blueprint(blueprint)
    app.register_blueprint(api_blueprint, url_prefix=f"{PREFIX}/api")
    add_health(app)
    return app


def health():
    return "fine"


def add_health(target):
    target.add_url_rule("/health", view_func=health, methods=["GET", "POST"])


application = create_app()
