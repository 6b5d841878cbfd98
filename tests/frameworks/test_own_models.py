"""A project's own model, as the manual shows it."""

import re

import pytest

import edgewise
from edgewise.frameworks.models import Model, Rule, shipped_models
from edgewise.frameworks.own import check_formulas
from edgewise.frameworks.vocabulary import FUNCTIONS
from support import CHECKOUT, write

EXAMPLE = dict(re.findall(r"```toml\n# (\S+)\n(.*?)```", (CHECKOUT / "docs/frameworks.md").read_text(), re.DOTALL))
APPLICATION = {
    "hub.py": 'from ourbus import Bus\n\nbus = Bus(base="/hub")\n',
    "orders.py": """
        from hub import bus

        @bus.on("paid")
        def ship(): ...

        @bus.on("lost")
        def refund(): ...

        @bus.endpoint("/orders/{id}", method="POST")
        def pay():
            bus.publish("paid")
        """,
}
LIBRARY = """
    class Bus:
        def __init__(self, base): ...
        def on(self, topic): ...
        def publish(self, topic): ...
        def endpoint(self, path, method): ...
    """


@pytest.mark.parametrize("library", [{}, {"ourbus/__init__.py": LIBRARY}], ids=["installed", "in the project"])
def test_the_example_of_the_manual(project, library):
    made = project(EXAMPLE | APPLICATION | library)
    assert made.routes() == {"POST /hub/orders/{id} pay"}
    assert made.edges("bus") == {"orders.py:11 ship"}
    write(made.root, {"tools/bus.toml": EXAMPLE["tools/bus.toml"].replace("method or", "'PUT' or")})
    assert made.routes() == {"PUT /hub/orders/{id} pay"}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("decorates = true", "decorate = true", "unknown field `decorate`"),
        ('prefix = "base"', 'prefix = "upper(base)"', "there is no function upper"),
        ('prefix = "base"', "prefix = \"__import__('os').getcwd()\"", "a kind of expression that a model cannot have"),
    ],
)
def test_a_faulty_model_is_named(project, old, new, said):
    with pytest.raises(edgewise.EdgewiseError, match=rf"tools/bus\.toml.*{said}"):
        project(EXAMPLE | APPLICATION | {"tools/bus.toml": EXAMPLE["tools/bus.toml"].replace(old, new)})


def test_the_shipped_models_and_the_reference_agree_with_the_engine():
    for name, model in shipped_models().items():
        check_formulas(model, name)
    reference = (CHECKOUT / "docs/models.md").read_text()
    keys = {*Model.__struct_fields__, *Rule.__struct_fields__} - {"name"}
    assert [each for each in (*keys, *FUNCTIONS) if not re.search(rf"`\[*{each}\b", reference)] == []
