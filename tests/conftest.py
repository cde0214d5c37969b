import csv
import json
import os
import shutil
import sys
from typing import NamedTuple

import pytest

from replydesk import Desk, DeskError, Reader, Settings, demo
from replydesk.cli.app import main
from replydesk.fit.model import load_fit
from replydesk.learn.encoder import load_encoder
from replydesk.learn.models import ENGLISH, MULTILINGUAL
from replydesk.screen.models import load_transformer

pytest_plugins = ["browsing", "databases"]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail where a test would skip.")


def skip(request, why):
    (pytest.fail if request.config.getoption("--no-skips") else pytest.skip)(why)


@pytest.fixture(scope="session")
def need_encoder(request):
    def load(model):
        try:
            return load_encoder(model)
        except DeskError as error:
            skip(request, str(error))

    return load


@pytest.fixture(scope="session")
def need_program(request):
    def find(name, package):
        path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
        if not path:
            skip(request, f"{package} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def english(need_encoder):
    return need_encoder(ENGLISH)


@pytest.fixture(scope="session")
def multilingual(need_encoder):
    return need_encoder(MULTILINGUAL)


@pytest.fixture(scope="session")
def transformer(request):
    """The screen's."""
    try:
        return load_transformer()
    except DeskError as error:
        skip(request, str(error))


@pytest.fixture(scope="session")
def fit_model(request):
    try:
        return load_fit()
    except DeskError as error:
        skip(request, str(error))


@pytest.fixture
def desk():
    """The sample desk in memory, without an encoder."""
    desk = Desk(demo.SETTINGS.with_encoder("none"))
    desk.learn(Reader().read(demo.PLAYBOOK))
    return desk


@pytest.fixture
def empty_desk():
    return Desk(Settings(encoder="none"))


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in a scratch folder. It must succeed, unless `fails` is given."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*args, fails=False):
        monkeypatch.setattr(sys, "argv", ["replydesk", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        result = Result(stop.value.code, *capsys.readouterr())
        assert bool(result.code) == fails, result
        return result

    return run


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write
