"""A reader that does what the file tells it to."""

import os
import time

from gateway.documents.model import Document
from gateway.documents.model.blocks import Flow, Paragraph, Run


def read(content, pictures):
    order, _, path = content.decode().partition(" ")
    if order == "swell":
        bytearray(2**31)
    elif order == "crash":
        os.abort()
    elif order == "escape":
        pictures.files["../outside"] = b"x"
    while order == "wait" and not os.path.exists(path):
        time.sleep(0.02)
    print("Chatter from a library")
    words = f"Converted by process {os.getpid()}, which sees {os.environ.get('SAMPLE_SECRET')}"
    return Document((Flow((Paragraph((Run(words),)),)),), frozenset({"macros"}))
