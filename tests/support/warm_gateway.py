"""Importing this does the work that every `hitl` process would repeat: it loads the commands, server and templates."""

from importlib import import_module

from gateway.cli.commands import build
from gateway.web.templating import Pages, asset_folder

LATE = (
    "gateway.server gateway.api notifiers.sms typer.rich_utils anyio._backends._asyncio uvicorn.protocols.http.auto "
    "uvicorn.protocols.websockets.auto"
)

build("")
for name in LATE.split():
    import_module(name)
environment, folder = Pages(now=None)._environment, asset_folder("templates")
for path in folder.rglob("*.html"):
    environment.get_template(path.relative_to(folder).as_posix())
