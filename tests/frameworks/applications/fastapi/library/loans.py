import fastapi

LOANS = "/loans"


class Loans(fastapi.APIRouter):
    pass


def lend(): ...


def build():
    made = Loans(prefix=LOANS)
    made.add_api_route("/", lend, methods=["POST"])

    @made.get("/overdue")
    def overdue(): ...

    return made


router = build()
