"""Presenting the bytes that a round stored. templates/review/files.html draws the results."""

from gateway.documents.layout.place import Place
from gateway.web.artifacts.file import File
from gateway.web.artifacts.formats import file_response
from gateway.web.artifacts.markdown import render_markdown
from gateway.web.artifacts.present import Presenter, View

__all__ = ["File", "Place", "Presenter", "View", "file_response", "render_markdown"]
