"""Serves the page and its state on loopback, to that page alone. No address names a file."""

import json
import re
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError, validate_call

from ganrecipe.errors import Invalid, UsageError
from ganrecipe.watch.actions import Actions
from ganrecipe.watch.details import Details
from ganrecipe.watch.facts import in_a_sentence
from ganrecipe.watch.secret import Secret
from ganrecipe.watch.state import PageState

_PAGE = Path(__file__).parent / "page"
_KINDS = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # any port: it may be forwarded
_LONGEST_BODY = 30_000  # bytes, which can list every cell
_PATIENCE = 20  # seconds that a request for the next state may wait
# A page sends one request at a time, and within a gesture the answer waits this long for the
# picture. So a drag neither cancels every picture, nor is spent on values that nobody sees.
_PACE = 1.5  # seconds
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Reply(NamedTuple):
    body: bytes
    kind: str
    status: HTTPStatus = HTTPStatus.OK

    @staticmethod
    def of(value: object) -> "Reply":
        return Reply(json.dumps(value).encode(), "application/json")

    @staticmethod
    def refusal(status: HTTPStatus) -> "Reply":
        return Reply(status.phrase.encode(), "text/plain", status)


@contextmanager
def serving(state: PageState, actions: Actions, secret: Secret, port: int = 0) -> Iterator[str]:
    """Gives the page's address. Port 0 means any that is free."""
    try:
        server = _Server(state, actions, secret, port)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on port {port}: {error.strerror}.\n"
            "Give another --port, or leave it out to have a free one picked."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # where it would take a port that is in use
    request_queue_size = 64

    def __init__(self, state: PageState, actions: Actions, secret: Secret, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.state, self.details, self.secret = state, Details(state), secret
        self.actions = {
            f"/{name}": validate_call(config={"strict": True})(getattr(actions, name))
            for name in vars(Actions)
            if not name.startswith("_")
        }
        self.page = {
            path.name: Reply(path.read_bytes(), f"{_KINDS[path.suffix]}; charset=utf-8")
            for path in _PAGE.iterdir()
            if path.suffix in _KINDS
        }

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when a tab is closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30  # seconds that a silent connection may keep a thread

    def do_GET(self) -> None:
        self._send(self._look() if self._is_for_us() else Reply.refusal(HTTPStatus.FORBIDDEN))

    def do_POST(self) -> None:
        is_own = self._is_for_us() and self.headers["Origin"] == f"http://{self.headers['Host']}"
        self._send(self._change() if is_own else Reply.refusal(HTTPStatus.FORBIDDEN))

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth the artist's terminal."""

    def _is_for_us(self) -> bool:
        """Another site can point its own name at 127.0.0.1, but cannot hide that name."""
        is_foreign = self.headers["Sec-Fetch-Site"] in ("cross-site", "same-site")
        is_local = _OWN_HOST.fullmatch(self.headers.get("Host", "")) is not None
        return is_local and (self.path == "/" or not is_foreign)  # a link may lead to the page

    def _look(self) -> Reply:
        state, details, page = self.server.state, self.server.details, self.server.page
        match self.path.split("/")[1:]:
            case [""]:
                return page["index.html"]
            case [name] if name in page:
                return page[name]
            case ["state"]:
                return Reply.of(state.as_json())
            case ["state", "after", revision] if _is_number(revision):
                state.wait(int(revision), _PATIENCE)
                return Reply.of(state.as_json())
            case ["details"]:
                return Reply.of(details.as_json())
            case ["classes"]:
                return Reply.of(details.classes())
            case ["sound"]:
                with suppress(Invalid):  # it is being saved, and the page will ask again
                    if sound := details.sound():
                        return Reply(sound, "audio/wav")
            case ["thumbnails", number] if _is_number(number):
                if version := state.history.find(int(number)):
                    return Reply(version.thumbnail, "image/bmp")
            case ["pictures", name, number] if _is_number(number):
                if (preview := state.preview(name)) and (part := preview.part(int(number))):
                    return Reply(*part)
        return Reply.refusal(HTTPStatus.NOT_FOUND)

    def _change(self) -> Reply:
        secret, given, body = self.server.secret, self.headers.get("Secret", ""), self._body()
        if self.path == "/secret" and (secret.is_in(given) or secret.redeems(given)):
            return Reply.of(secret.text)
        if not secret.is_in(given):
            return Reply.refusal(HTTPStatus.FORBIDDEN)
        action = self.server.actions.get(self.path)
        if action is None or not isinstance(body, dict):
            return Reply.refusal(HTTPStatus.BAD_REQUEST)
        try:
            action(**body)
        except ValidationError:
            return Reply.refusal(HTTPStatus.BAD_REQUEST)
        except Exception as error:
            return Reply.of(in_a_sentence(error))._replace(status=HTTPStatus.CONFLICT)
        finally:
            self.server.state.wait_for_picture(_PACE if "gesture" in body else 0)
        return Reply.of(self.server.state.revision)

    def _body(self) -> object:
        length = self.headers.get("Content-Length", "")
        if not _is_number(length) or int(length) > _LONGEST_BODY:
            return None
        try:
            return json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            return None

    def _send(self, reply: Reply) -> None:
        self.send_response(reply.status)
        about = {"Content-Type": reply.kind, "Content-Length": str(len(reply.body))}
        for name, value in (_HEADERS | about).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)


def _is_number(text: str) -> bool:
    return re.fullmatch("[0-9]{1,15}", text) is not None
