import pytest

import edgewise
from support import write

# The odd file name and the docstring hold what would be markup in HTML, Markdown, Mermaid and SQL.
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": '''
        import json

        class Cart:
            def add(self, item):
                """Adds. </script><img src=x onerror="document.title='markup'"> ``` [link](https:x)"""
                return json.dumps(item)

            def total(self):
                return 0

        class GiftCart(Cart):
            def total(self):
                return 1

        def unused():
            pass
    ''',
    "app/main.py": """
        from shop.cart import Cart

        def buy(cart: Cart):
            note = "é😀"; cart.add(note)

        def guess(thing):
            thing.add(1)
    """,
    'app/<b>`a\' "b" [c](d) %%|#.py': "from app.main import buy\n\ndef odd():\n    buy(None)\n",
}


@pytest.fixture
def shop(tmp_path):
    with edgewise.open(write(tmp_path / "my shop", SHOP)) as graph:
        graph.index()
        yield graph
