"""The secret without which a request changes nothing."""

import secrets
import threading


class Secret:
    """It is new for each command, and the page finds it after the # of its address.

    Other accounts can see the address with which a browser is started. So that one has a ticket
    instead, for which the secret is given out once.
    """

    def __init__(self) -> None:
        self.text, self.ticket = secrets.token_urlsafe(16), secrets.token_urlsafe(16)
        self._unused = threading.Lock()

    def is_in(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.text.encode())

    def redeems(self, given: str) -> bool:
        is_ticket = secrets.compare_digest(given.encode(), self.ticket.encode())
        return is_ticket and self._unused.acquire(blocking=False)
