from flask import Blueprint
from flask_restful import Api, Resource

api_blueprint = Blueprint("api", __name__)
api = Api(api_blueprint, prefix="/v1")


class Seeds(Resource):
    def get(self, kind=None):
        return []

    def post(self, kind=None):
        return {}


api.add_resource(Seeds, "/seeds", "/seeds/<kind>")
