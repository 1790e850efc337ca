"""Whatever a mock-up holds, its drawing has no tag that runs, loads or leads anywhere."""

from html.parser import HTMLParser

from gateway.documents.errors import Unreadable
from gateway.documents.file import File
from gateway.documents.layout.mock_up import MockUp
from gateway.documents.pictures import Pictures
from gateway.documents.readers import web_page


class Inspector(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag not in ("script", "iframe", "link", "meta", "base", "object", "embed")
        assert not any(name.startswith("on") or name.endswith(("href", "action", "srcset")) for name, _ in attrs)


def seeds():
    yield b'<body class="a"><link rel=stylesheet href=a.css><style>p{}</style><a href=x onclick=y>z</a><img src=b>'
    yield b"<svg><style><a href=x></style><a xlink:href=x><text>t</text></a></svg><form action=x><textarea><meta>"


def check(data):
    pictures = Pictures()
    try:
        web_page.read(data, pictures)
    except Unreadable:
        return
    # The same bytes serve as its style sheet.
    file = File(path="a.css", sha256="", size=len(data), read=lambda: data, page_url="", raw_url="")
    Inspector().feed(MockUp(pictures.files["drawing"].decode(), file, [file]).html)
