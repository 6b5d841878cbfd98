import pytest

from support import run, write

SHOP = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "shop/__init__.py": "",
    "shop/cart.py": """
        class Cart:
            def add(self, item):
                return item


        class Basket:
            def add(self, item):
                return item


        def make() -> Cart:
            return Cart()
        """,
    "main.py": """
        from shop.cart import Basket, make


        def fill(basket: Basket, unknown):
            make().add("<script>document.title = 'broken'</script> | \\x1b[31m")
            basket.add(2)
            unknown.add(3)
            print(4)
        """,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A resolved project, which the tests must not change."""
    root = write(tmp_path_factory.mktemp("shop"), SHOP)
    run(root, "resolve")
    return root


@pytest.fixture
def shop_copy(tmp_path):
    return write(tmp_path / "shop", SHOP)


@pytest.fixture
def shop_truth():
    """The shop's calls, as rows of a truth file. The call on `unknown` is not judged."""

    def row(path, line, column, name, target_line=None):
        targets = [{"path": "shop/cart.py", "line": target_line, "name": name}] if target_line else []
        return {"path": path, "line": line, "column": column, "name": name, "targets": targets}

    return [
        row("main.py", 5, 5, "make", 11),
        row("main.py", 5, 12, "add", 2),
        row("main.py", 6, 12, "add", 7),
        row("main.py", 8, 5, "print"),
        row("shop/cart.py", 12, 12, "Cart", 1),
    ]
