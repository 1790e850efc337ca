"""`hitl setup`."""

from __future__ import annotations

import logging
import shutil
import threading
from contextlib import chdir
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from gateway import logs
from gateway.cli.options import Config, Operator, StateDir, complain, say, source
from gateway.cli.running.init import settings_file
from gateway.cli.running.serve import Listen, listen_address
from gateway.cli.setup.people import pairs_of
from gateway.cli.setup.questions import Questions
from gateway.cli.setup.service import install as install_service
from gateway.cli.setup.steps import Steps, channel_named, report, url_typed
from gateway.core.settings.people import CONSOLE
from gateway.errors import HitlError
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.doctor.address import check_address
from gateway.services.doctor.channels import send_tests
from gateway.services.doctor.places import check_places
from gateway.services.setup.state_folder import default_state_dir
from gateway.store.settings_file import SettingsSource, absolute
from gateway.store.state.server_lock import running_at


def setup(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The project's folder; else this one.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Your name, as records will give it.")] = None,
    channel: Annotated[str | None, typer.Option(metavar="NAME", help="How requests reach you; else console.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="One of the channel's settings. Repeat for more.")
    ] = None,
    address: Annotated[str | None, typer.Option(metavar="TEXT", help="Your address on that channel.")] = None,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="Where links start, or `none`.")] = None,
    listen: Listen = None,
    state_dir: StateDir = None,
    move_state: Annotated[bool | None, typer.Option(help="Move a state folder out of the project.")] = None,
    test: Annotated[bool | None, typer.Option(help="Send a test.")] = None,
    service: Annotated[bool | None, typer.Option(help="Install the service.")] = None,
    skill: Annotated[bool | None, typer.Option(help="Install the skill for Claude Code.")] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Take the defaults, with no service, and wait for nothing.")
    ] = False,
    who: Operator = None,
    config: Config = None,
) -> None:
    """Set a gateway up for real work, by a few questions. Run it again to change an answer."""
    questions, options = Questions(yes), pairs_of(option, "--option")
    if not (yes or questions.asking):
        raise HitlError("There is no terminal to ask at.", "Pass --yes, with a flag for each answer that you have.")
    # A bad flag is refused before anything is written.
    url_typed(public_url or "")
    channel_named(channel or CONSOLE)
    if listen:
        listen_address(listen)
    logs.configure(level=logging.WARNING)
    file = (None if folder else source(config, None).file()) or settings_file(config, folder)
    target = absolute(state_dir) if state_dir else default_state_dir(file.parent)
    steps = Steps(file, source(file, None), questions)
    # Loading the web server is the longest wait of a first run, so it is done while the questions are answered.
    loading = threading.Thread(target=import_module, args=("gateway.server",), name="loading")
    if questions.asking and test is not False:
        loading.start()
    me = steps.name(name, who, target)
    steps.state(target, move_state, named=state_dir is not None)
    if listen:
        steps.save("listen", listen)
    steps.channel(me, channel, address, options)
    steps.public_url(public_url)
    serving = replace(steps.source, serving=True)
    sound = report(check_places(serving.load()))
    if questions.flag(test, "\nSend a test request?", True):
        if loading.is_alive():
            loading.join()
        sound &= _test(serving, me, waiting=questions.asking)
    service = questions.flag(service, "\nKeep the gateway running as a service?", True, unasked=False)
    uses_claude = (file.parent / ".claude").is_dir()
    suggested = uses_claude or shutil.which("claude") is not None
    skill = questions.flag(skill, "Add the skill for Claude Code to this project?", suggested, unasked=uses_claude)
    if skill:
        _install_skill(file)
    if service:
        service = _install_service(file)
        sound &= service
    _say_what_is_next(serving, served=service)
    raise typer.Exit(0 if sound else 1)


def _test(serving: SettingsSource, me: str, *, waiting: bool) -> bool:
    """A real request where someone is there to answer it and nobody else would get it; else the doctor's message."""
    from gateway.cli.setup.trial import reaches_only, trial

    settings = serving.load()
    if waiting and reaches_only(settings, me):
        try:
            trial(serving, me)
        except HitlError as error:
            complain(f"The test request was not sent. {error}")
            return False
        return True
    configured = ConfiguredChannels(settings)
    findings = [check_address(configured, running_at(settings.state_dir) is not None)] if settings.public_url else []
    return report([*findings, *(send_tests(configured, me) if settings.people[me].addresses else ())])


def _install_skill(file: Path) -> None:
    from gateway.cli.integrations.install import claude_code

    with chdir(file.parent):
        claude_code(config=None if file.name == "hitl.yaml" else file)


def _install_service(file: Path) -> bool:
    try:
        install_service(config=file)
    except HitlError as error:
        complain(f"The service was not installed. {error}")
        return False
    return True


def _say_what_is_next(serving: SettingsSource, *, served: bool) -> None:
    settings = serving.load()
    for warning in ConfiguredChannels(settings).warnings:
        say(f"Note: {warning}")
    say(f"\nEngagements go in {settings.engagements}. Next:")
    if not (served or running_at(settings.state_dir)):
        say("  hitl serve               runs the gateway; `hitl service install` keeps it running")
    say("  hitl people add --help   adds a reviewer, such as a client")
    say("  hitl request --help      asks for an approval")
