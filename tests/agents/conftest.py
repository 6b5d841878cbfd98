import pytest

from support import write

SHOP = {
    "edgewise.toml": "",
    "shop/__init__.py": "",
    "shop/cart.py": '''
        class Cart:
            """What a customer is about to buy."""

            def add(self, item, count=1):
                return price(item) * count


        class GiftCart(Cart):
            def add(self, item, count=1):
                return 0


        def price(item):
            return len(item)


        def lonely():
            return 1
        ''',
    "shop/checkout.py": """
        from shop.cart import Cart, price


        def checkout(cart: Cart):
            cart.add("tea", 2)
            return price("tea")


        def start():
            return checkout(Cart())
        """,
    "shop/decoy.py": """
        class Basket:
            def add(self, item):
                return item


        def fill():
            Basket().add("tea")
        """,
}


@pytest.fixture(scope="session")
def make_shop(tmp_path_factory):
    """Makes a small project, with any further files."""
    return lambda files=(): write(tmp_path_factory.mktemp("shop").resolve(), SHOP | dict(files))
