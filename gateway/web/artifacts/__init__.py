"""Presenting the bytes that a round stored. templates/review/files.html draws the results."""

from gateway.web.artifacts.formats import file_response
from gateway.web.artifacts.markdown import render_markdown
from gateway.web.artifacts.present import File, Presenter, View

__all__ = ["File", "Presenter", "View", "file_response", "render_markdown"]
