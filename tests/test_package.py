"""The wheel is whole, and runs outside the checkout."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
SOURCES = [each for each in (ROOT / "src").rglob("*") if each.is_file() and "__pycache__" not in each.parts]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def test_the_wheel_runs_the_demo(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        assert {each.relative_to(ROOT / "src").as_posix() for each in SOURCES} <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    program = "import replydesk.cli.app as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", program, "demo", "--no-serve", "--encoder", "none"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    out = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout
    assert out.startswith(str(tmp_path / "site")) and "get the right answer first" in out


def test_every_import_is_a_declared_dependency_with_its_licence_listed():
    extras = [
        each
        for name, own in PROJECT["optional-dependencies"].items()
        if name not in ("dev", "bench", "training")
        for each in own
    ]
    declared, imported = names([*PROJECT["dependencies"], *extras]), set()
    for node in (node for each in SOURCES if each.suffix == ".py" for node in ast.walk(ast.parse(each.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    providers = packages_distributions()
    foreign = imported - {*sys.stdlib_module_names, "replydesk"}
    assert [each for each in sorted(foreign) if not declared & names(providers[each])] == []
    licences = (ROOT / "docs/licences.md").read_text().lower()
    assert [each for each in sorted(declared) if each not in licences] == []
