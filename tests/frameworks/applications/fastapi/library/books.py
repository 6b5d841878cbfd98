from fastapi import APIRouter

router = APIRouter(prefix="/books")
copies = APIRouter()


@router.get("")
async def books(): ...


@router.api_route("/{isbn}", methods=["PUT", "PATCH"])
def change(isbn: str): ...


@copies.delete("/{number:int}")
def withdraw(isbn: str, number: int): ...


router.include_router(copies, prefix="/{isbn}/copies")
