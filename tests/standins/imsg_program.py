"""The stand-in `imsg` itself: `imsg_program.py FOLDER COMMAND ...`, with its messages in FOLDER/rows.jsonl."""

import argparse
import fcntl
import json
import os
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path


def rows(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().split("\n")[:-1]]


def append(folder, handle, text, **more):
    with (folder / "rows.jsonl").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        earlier = rows(folder)
        chat = more.get("chat_identifier", handle)
        row = {
            "id": len(earlier) + 1,
            "guid": str(uuid.uuid4()),
            "chat_id": next((row["chat_id"] for row in earlier if row["chat_identifier"] == chat), len(earlier) + 1),
            "chat_identifier": chat,
            "chat_guid": f"iMessage;-;{chat}",
            "is_group": False,
            "is_from_me": False,
            "sender": handle,
            "destination_caller_id": (folder / "own").read_text(),
            "text": text,
            "created_at": datetime.now(UTC).isoformat().replace("+00:00", "Z"),
        } | more
        file.write(json.dumps(row) + "\n")


def take_fault(folder, command):
    for path in sorted(folder.glob(f"fault-{command}-*.json")):
        fault = json.loads(path.read_text())
        path.unlink()
        return fault
    return None


def send(folder, given):
    append(folder, given.to, given.text, is_from_me=True)
    if given.to == (folder / "own").read_text():
        append(folder, given.to, given.text)


def watch(folder, given):
    seen, parent = given.since_rowid or len(rows(folder)), os.getppid()
    while os.getppid() == parent:
        for row in rows(folder)[seen:]:
            print(json.dumps(row), flush=True)
            seen += 1
        time.sleep(0.02)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", choices=["send", "watch", "chats", "history"])
    parser.add_argument("--json", action="store_true", required=True)
    for name in ("--to", "--text", "--service"):
        parser.add_argument(name)
    for name in ("--since-rowid", "--chat-id", "--limit"):
        parser.add_argument(name, type=int)
    given = parser.parse_args()
    folder = given.folder
    if fault := take_fault(folder, given.command):
        if fault["processed"]:
            send(folder, given)
        time.sleep(fault["seconds"])
        sys.exit(f"{fault['complaint']} {given.text or ''}")
    newest_first = rows(folder)[::-1]
    match given.command:
        case "send":
            send(folder, given)
            found = [{"status": "sent"}]
        case "chats":
            chats = {row["chat_id"]: row["chat_identifier"] for row in newest_first}
            found = [{"id": number, "identifier": identifier} for number, identifier in chats.items()]
        case "history":
            found = [row for row in newest_first if row["chat_id"] == given.chat_id]
        case _:
            return watch(folder, given)
    return print("\n".join(json.dumps(each) for each in found[: given.limit]))


if __name__ == "__main__":
    main()
