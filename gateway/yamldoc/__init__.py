"""Read YAML as source text, write it plainly, and edit it without disturbing any other byte."""

from importlib import import_module
from typing import TYPE_CHECKING

from gateway.yamldoc.emitter import emit
from gateway.yamldoc.front_matter import parse_file
from gateway.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.yamldoc.reader import MAX_BYTES, Document, parse
from gateway.yamldoc.source import YamlError
from gateway.yamldoc.values import to_data

__all__ = [
    "MAX_BYTES",
    "Append",
    "Document",
    "Edit",
    "Map",
    "Node",
    "Remove",
    "Scalar",
    "Seq",
    "Set",
    "SpliceError",
    "YamlError",
    "emit",
    "parse",
    "parse_file",
    "splice",
    "to_data",
]

if TYPE_CHECKING:
    from gateway.yamldoc.edits import Append, Edit, Remove, Set, SpliceError
    from gateway.yamldoc.splicer import splice
else:

    def __getattr__(name):
        """Editing is loaded when it is used, since `hitl check` only reads."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'splicer' if name == 'splice' else 'edits'}"), name)
