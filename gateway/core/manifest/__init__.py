"""What a manifest says: its phases, its gates and its halts."""

from gateway.core.manifest.layout import Layout
from gateway.core.manifest.model import COUNCIL, Details, Gate, KeyPath, Manifest, Phase, Place
from gateway.core.manifest.reader import ManifestError, read_manifest
from gateway.core.manifest.status_words import State

__all__ = [
    "COUNCIL",
    "Details",
    "Gate",
    "KeyPath",
    "Layout",
    "Manifest",
    "ManifestError",
    "Phase",
    "Place",
    "State",
    "read_manifest",
]
