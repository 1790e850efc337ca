"""The real Mailpit, on loopback.

with Mailpit() as mailpit:                    # channels: {email: {url: mailpit.url, from: ...}}
    mailpit.messages()                        # Mailpit's own JSON for each message
"""

import socket

from tests.standins.programs import Program, free_address


class Mailpit(Program):
    name, health = "mailpit", "readyz"

    def arguments(self, folder):
        self._smtp = free_address()
        self.url = f"smtp://{self._smtp}"
        places = ["--listen", self.host, "--smtp", self._smtp, "--database", folder / "mail.db"]
        return [*places, "--disable-version-check", "--smtp-disable-rdns"]

    def messages(self):
        return [
            self.get(f"api/v1/message/{one['ID']}").json() for one in self.get("api/v1/messages").json()["messages"]
        ]

    def _is_up(self):
        with socket.socket() as probe:
            return super()._is_up() and probe.connect_ex(("127.0.0.1", int(self._smtp.partition(":")[2]))) == 0
