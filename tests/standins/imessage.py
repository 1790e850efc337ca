"""A Mac's Messages, behind a stand-in `imsg` program.

    with Messages(own="+12025550143") as mac:     # channels: {imessage: mac.settings}
        text = mac.wait_for(1, to=DANA)           # .text .link .code
        mac.reply(DANA, f"APPROVE {text.code}")

What is sent to `own` comes back as inbound, as in a chat with oneself. `on=` in a fault names an imsg command.
"""

import itertools
import json
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.standins import imsg_program
from tests.standins.server import Mailbox, code_in, link_in


@dataclass
class Text:
    to: str
    text: str

    @property
    def link(self):
        return link_in(self.text)

    @property
    def code(self):
        return code_in(self.text)


class Messages(Mailbox):
    def __init__(self, own="+12025550199"):
        self.own = own
        self._serial = itertools.count()

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(prefix="imsg stand-in ")
        self.folder = Path(self._scratch.name)
        (self.folder / "own").write_text(self.own)
        program = self.folder / "imsg"
        command = shlex.join([sys.executable, "-IS", imsg_program.__file__, str(self.folder)])
        program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)
        self.settings = {"program": str(program)}
        self.reply("+12025550198", "Old news", created_at="2020-01-01T00:00:00.000Z")
        return self

    def __exit__(self, *_):
        self._scratch.cleanup()

    @property
    def messages(self):
        rows = imsg_program.rows(self.folder)
        return [Text(row["sender"], row["text"]) for row in rows if row["is_from_me"] and not row.get("typed")]

    def reply(self, sender, text, /, **more):
        imsg_program.append(self.folder, sender, text, **more)

    def reply_in_group(self, sender, text):
        self.reply(sender, text, is_group=True, chat_identifier="chat100", chat_guid="iMessage;+;chat100")

    def tapback(self, sender, text):
        self.reply(sender, f"Liked “{text}”", is_reaction=True, reaction_type="like")

    def type_on_the_mac(self, to, text, *, copied=False, **more):
        """In a chat with oneself too it is marked as from me, and only some Macs add a received copy."""
        self.reply(to, text, is_from_me=True, typed=True, **more)
        if copied:
            self.reply(to, text)

    def fail(self, complaint="AppleScript failed", *, processed=False, on="send", seconds=0):
        fault = {"complaint": complaint, "processed": processed, "seconds": seconds}
        (self.folder / f"fault-{on}-{next(self._serial):04}.json").write_text(json.dumps(fault))

    def hang(self, *, processed=False, on="send"):
        self.fail(processed=processed, on=on, seconds=60)

    def drop_answer(self):
        self.fail(processed=True)
