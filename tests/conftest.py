import functools
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
import yaml
from click.testing import CliRunner

from ganrecipe.cli import commands
from ganrecipe.cli.shared import reporting
from tests.helpers import standins


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    os.environ["GANRECIPE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PYTORCH_PRETRAINED_BIGGAN_CACHE"] = str(tmp_path_factory.mktemp("none") / "none")
    with torch.no_grad():
        yield


@pytest.fixture(scope="session")
def deep(tmp_path_factory):
    """A stand-in BigGAN-deep of a size and width: its folder, and the package's model of it."""

    @functools.cache
    def make(size=128, width=8):
        folder = tmp_path_factory.mktemp(f"deep{size}")
        return folder, standins.make_deep(folder, size, width)

    return make


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(here):
    """Saves text, or a mapping as YAML, in the working folder."""

    def save(name, contents):
        path = here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = contents if isinstance(contents, str) else yaml.safe_dump(contents, sort_keys=False)
        path.write_text(text, encoding="utf-8")
        return name

    return save


@pytest.fixture
def cli(here, capsys):
    """Runs a command in this process, and gives its status, output and messages."""

    def run(*arguments):
        result = CliRunner().invoke(commands, list(map(str, arguments)), prog_name="ganrecipe")
        with reporting() as outcome:
            if result.exception and not isinstance(result.exception, SystemExit):
                raise result.exception
        status = outcome.status or result.exit_code
        return status, result.stdout, result.stderr + capsys.readouterr().err

    return run


@pytest.fixture
def spawn(here):
    """Starts the command as a process of its own."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "ganrecipe", *map(str, arguments)]
        started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def serve():
    """Starts a loopback server that answers each GET by calling a function with the request."""
    servers = []

    def start(answer, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                answer(self)

            def reply(self, body, status=200, length=None, **headers):
                self.send_response(status)
                for name, value in {"Content-Length": length or len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            servers[-1].socket = tls.wrap_socket(servers[-1].socket, server_side=True)
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"{'https' if tls else 'http'}://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def install(write, here):
    """Installs modules as a package of plug-ins, for processes that start in the working folder."""

    def save(group, **modules):
        for name, code in modules.items():
            write(f"{name}.py", code)
        write("mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
        write("mine-1.dist-info/entry_points.txt", f"[ganrecipe.{group}]\nmine = mine\n")

    return save


@pytest.fixture
def run(spawn):
    """Runs the command in a process of its own, and gives its status and messages."""

    def finish(*arguments):
        process = spawn(*arguments, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
        messages = process.communicate()[1]
        return process.returncode, messages

    return finish
