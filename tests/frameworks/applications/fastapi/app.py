from fastapi import FastAPI
from library import books, loans
from library.settings import settings
from starlette.routing import Mount, Route


def status(request): ...


application = FastAPI(routes=[Mount("/internal", routes=[Route("/status", status, methods=["GET", "POST"])])])
for module in (books, loans):
    application.include_router(module.router, prefix=settings.API)

desk = FastAPI()


@desk.get("/hours")
def hours(): ...


application.mount("/desk", desk)
