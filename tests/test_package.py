"""The package as a user gets it, and the manual as a user reads it."""

import os
import re
import shlex
import subprocess
import zipfile

import edgewise
from edgewise.cli.main import edgewise as commands
from support import CHECKOUT, PYTHON, run, write

README = (CHECKOUT / "README.md").read_text()
MANUAL = README + "".join(page.read_text() for page in CHECKOUT.glob("docs/**/*.md"))


def test_the_wheel_holds_all_that_the_main_job_needs(tmp_path):
    subprocess.run([PYTHON, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    sources = [path for path in CHECKOUT.glob("src/**/*") if path.is_file() and "__pycache__" not in path.parts]
    assert {path.relative_to(CHECKOUT / "src").as_posix() for path in sources} <= packed
    root = write(tmp_path / "project", {"a.py": "class A:\n    def f(self): ...\nimport copy\ncopy.copy(A()).f()\n"})
    script = "import edgewise as e; g = e.open(); g.resolve(all=True); print(e.__file__, g.callers('f')[0].evidence)"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([PYTHON, "-c", script], cwd=root, env=environment, text=True)
    assert printed == f"{tmp_path}/site/edgewise/__init__.py ty\n"


def test_every_command_option_and_public_name_is_documented():
    missing = [name for name in edgewise.__all__ if f"`{name}`" not in MANUAL and f"edgewise.{name}" not in MANUAL]
    for name in commands.list_commands(None):
        command = commands.get_command(None, name)
        missing += [] if re.search(rf"(`|edgewise ){name}\b", MANUAL) else [name]
        missing += [
            f"{name} {flag}"
            for option in command.params
            for flag in option.opts
            if flag[:2] == "--" and flag not in MANUAL
        ]
    assert missing == []


def test_links_between_pages_lead_somewhere():
    pages = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!\w+:)([\w./-]+)[#)]", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_examples_of_the_readme_run(tmp_path, monkeypatch, capsys):
    query = "class QuerySet:\n    def filter(self): ...\n    def get(self):\n        self.filter()\n"
    root = write(tmp_path, {"query.py": query, "base_user.py": "print()\n" * 65})
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "a"]):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)
    examples = re.findall(r"(?m)^edgewise .*", README)
    assert len(examples) > 3
    for example in examples:
        run(root, *shlex.split(example, comments=True)[1:])
    monkeypatch.chdir(root)
    exec(re.search(r"(?s)```python\n(.*?)```", README)[1])
    assert capsys.readouterr().out.startswith("query.py 4 ")
