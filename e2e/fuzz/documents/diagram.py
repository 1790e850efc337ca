"""Any Mermaid source gives a drawing or a sentence."""

from gateway.documents.errors import Unreadable
from gateway.documents.markdown.fences import fenced_diagrams
from gateway.documents.pictures import Pictures
from gateway.documents.readers import mermaid


def seeds():
    yield from (b"flowchart LR\n a[Shop] -->|pays| b{Ok?}\n", b"sequenceDiagram\n A->>B: Hi\n", b'pie\n "a": 1\n')


def check(data):
    assert len(fenced_diagrams(f"```mermaid\n{data.decode(errors='replace')}")) >= 1
    pictures = Pictures()
    try:
        mermaid.read(data, pictures)
    except Unreadable as error:
        assert str(error).endswith(".")
    else:
        assert pictures.files["drawing"].startswith(b"<svg")
