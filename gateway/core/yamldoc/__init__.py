"""Read YAML as source text, write it plainly, and edit it without disturbing any other byte."""

from importlib import import_module
from typing import TYPE_CHECKING

from gateway.core.yamldoc.emitter import emit
from gateway.core.yamldoc.front_matter import parse_file
from gateway.core.yamldoc.nodes import Map, Node, Scalar, Seq
from gateway.core.yamldoc.reader import MAX_BYTES, Document, parse
from gateway.core.yamldoc.source import YamlError
from gateway.core.yamldoc.values import to_data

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
    from gateway.core.yamldoc.edits import Append, Edit, Remove, Set, SpliceError
    from gateway.core.yamldoc.splicer import splice
else:

    def __getattr__(name):
        """Editing is loaded when it is used, since `hitl check` only reads."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'splicer' if name == 'splice' else 'edits'}"), name)
