import pytest

import edgewise
from support import run, write

FILLER = "".join(f"    step_{n} = compute({n}) + compute({n + 1})\n" for n in range(300))
APP = {
    "requirements.txt": "fastapi\n",
    "api.py": """
        from fastapi import FastAPI

        import accounts

        app = FastAPI()

        @app.post("/users/{id}/recovery")
        def recover(id: int):
            return relay(id)

        def relay(id):
            return accounts.send_password_reset(id)

        @app.get("/users")
        def everyone():
            return []
    """,
    "accounts.py": """
        def send_password_reset(user):
            \"\"\"Mails a link.\"\"\"
            return make_reset_token(user)

        def make_reset_token(user):
            return hash(user)

        def close_account(user): ...
    """,
    "long.py": f"def grind(compute):\n{FILLER}    return settle_invoices(compute)\n",
    "client_pb2.py": "def send_password_reset_request(password, reset):\n    return password, reset\n",
    "tests/test_reset.py": "def test_password_reset():\n    assert 'password reset'\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with edgewise.open(write(tmp_path_factory.mktemp("explore"), APP)) as graph:
        graph.index()
        yield graph


def names(answer):
    return [each.symbol.name for each in answer]


def test_plain_words_give_the_source_the_calls_and_the_routes(graph):
    answer = graph.explore("How does resetting a password work?")
    assert names(answer)[0] == "send_password_reset"
    assert "close_account" not in names(answer)
    assert answer[0].excerpts[0].source.endswith("return make_reset_token(user)")
    assert ("accounts.py::send_password_reset", "accounts.py::make_reset_token") in [
        (link.source, link.target) for link in answer.links
    ]
    assert [(route.method, route.pattern) for route in answer.routes] == [("POST", "/users/{id}/recovery")]


def test_tests_and_generated_code_come_last(graph):
    answer = graph.explore("password reset")
    assert set([*names(answer), *(each.name for each in answer.related)][-2:]) == {
        "send_password_reset_request",
        "test_password_reset",
    }


@pytest.mark.parametrize("question", ["POST /users/{user}/recovery", "what happens on /users/7/recovery?"])
def test_a_route_leads_to_its_handler_and_on(graph, question):
    assert names(graph.explore(question))[:3] == ["recover", "relay", "send_password_reset"]


def test_a_route_names_its_handler_and_is_never_denied(graph):
    assert graph.symbol("GET /users").name == "everyone"
    assert "GET /users" in graph.callers("everyone").warnings[0]
    assert [route.pattern for route in graph.overview().routes] == ["/users", "/users/{id}/recovery"]
    with pytest.raises(edgewise.SymbolError) as raised:
        graph.symbol("GET /user")
    assert "GET /users" in raised.value.choices


@pytest.mark.parametrize("budget", [500, 3000, 12_000])
def test_a_long_function_is_cut_around_the_words_within_the_budget(graph, budget):
    text = run(graph.root, "explore", "settling invoices", "--budget", budget).stdout
    assert len(text) <= budget
    assert "def grind(compute):" in text
    assert "return settle_invoices(compute)" in text


def test_nothing_found_and_nothing_asked(graph):
    assert run(graph.root, "explore", "zebra").stdout.startswith("No symbol matches")
    with pytest.raises(edgewise.UsageError):
        graph.explore(" ?! ")
