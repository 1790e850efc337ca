"""Any form with files gets a page back, and any name of a file can be shown and downloaded."""

import io

from e2e.fuzz._project import sample_world
from gateway.core.answers.attachments import plain_name
from gateway.web.artifacts.download import file_response
from tests.support.review_site import Reviewer

WORLD = sample_world()
WORLD.add()
WORLD.sync()
REVIEWER = Reviewer(WORLD)
PART = b'--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n'


def seeds():
    for name in (b'filename="C:\\a\\plan\xe2\x80\xae.md"', b"filename*=utf-8''%C3%A9.md", b'filename=""'):
        fields = ((b"decision", b"", b"question"), (b"round", b"", b"1"), (b"passkey", b"", b'{"id": 1}'))
        parts = (*fields, (b"attachments", b"; " + name, b"No."))
        yield b"charset=utf-8|" + b"".join(PART % part for part in parts) + b"--b--\r\n"


def check(data):
    """No form has the digest, so none is recorded."""
    name = plain_name(data.decode(errors="replace"))
    assert name and len(name) <= 120 and name.isprintable() and not {"/", "\\"} & set(name)
    assert file_response(name, io.BytesIO(), download=True).headers["content-disposition"].isascii()
    more, _, body = data.partition(b"|")
    if more.isascii() and more.decode().isprintable():
        kind = {"Content-Type": f"multipart/form-data; boundary=b; {more.decode()}"}
        assert REVIEWER.client.post(REVIEWER.url, content=body, headers=kind).status_code in (400, 422)
