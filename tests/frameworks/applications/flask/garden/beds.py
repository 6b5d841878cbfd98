import functools

from flask import Blueprint as Section

blueprint = Section("beds", __name__, url_prefix="/beds")
rows = Section("rows", __name__)


def guarded(view):
    @functools.wraps(view)
    def checked(*arguments, **keywords):
        return view(*arguments, **keywords)

    return checked


@blueprint.route("/")
@blueprint.route("/page/<int:number>")
def index(number=1):
    return str(number)


@blueprint.post("/<bed>/water")
@guarded
def water(bed):
    return bed


@rows.delete("/<path:row>")
def clear(bed, row):
    return row


blueprint.register_blueprint(rows, url_prefix="/<bed>/rows")
