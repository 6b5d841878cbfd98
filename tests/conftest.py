import pytest


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the user's index folder or server descriptions. The servers that they installed are used."""
    monkeypatch.delenv("EDGEWISE_INDEX_DIR", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
