"""The commands that run a desk live, and steer it."""

import re
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from replydesk.cli.options import Client, Folder
from replydesk.errors import DeskError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from replydesk.channels.checks import Finding
    from replydesk.store import models

_TIDYING_SECONDS = 5
_MODES = {
    "shadow": "decides and records, and changes nothing outside",
    "assist": "drafts and routes, and sends nothing by itself",
    "auto": "sends by itself where the promise and every guard allow it",
}
ModeName = StrEnum("ModeName", list(_MODES))  # type: ignore[misc]


def _port(help_: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(min=0, max=65535, metavar="PORT", help=help_)
    return option


def serve(
    folder: Folder,
    host: Annotated[str, typer.Option(help="The address that HTTP listens on.")] = "127.0.0.1",
    port: Annotated[int, _port("For HTTP.")] = 8025,
    mail_host: Annotated[str, typer.Option(help="The address that SMTP and LMTP listen on.")] = "127.0.0.1",
    smtp_port: Annotated[int | None, _port("Take mail by SMTP.")] = None,
    lmtp_port: Annotated[int | None, _port("Take mail by LMTP.")] = None,
    url: Annotated[str, typer.Option(help="Where people reach the pages, if through a proxy.")] = "",
) -> None:
    """Run the channels, the API and the pages of every client."""
    from replydesk.cli.terminal import say
    from replydesk.server.logs import set_up_logging
    from replydesk.server.serve import Listeners, serving

    if url and not re.fullmatch(r"https?://[^/\s]+/?", url):
        raise DeskError("--url takes a site without a path, such as https://desk.example.org.")
    set_up_logging()
    with serving(folder, Listeners(host, port, mail_host, smtp_port, lmtp_port, url)) as server:
        for office in server.offices:
            say(_state(office.client))
            _warn_without_alerts(folder, office.client)
        for channel, mail_port in server.mail_ports.items():
            say(f"Taking mail by {channel.upper()} on {mail_host}:{mail_port}")
        say(f"Serving {server.url}")
        wait_for_signal()


def wait_for_signal() -> None:
    import signal
    from threading import Event

    from replydesk.server.memory import return_free_memory

    ending = Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: ending.set())
    while not ending.wait(_TIDYING_SECONDS):
        return_free_memory()


def mode(
    folder: Folder,
    name: Annotated[ModeName | None, typer.Argument(metavar="[shadow|assist|auto]", help="The new mode.")] = None,
    client: Client = "default",
) -> None:
    """Show or set how much the desk does by itself. Setting it lifts a stop."""
    from replydesk.cli.terminal import say
    from replydesk.store.database import database_errors
    from replydesk.store.desk import find_client

    found = find_client(folder, client)
    if name:
        from replydesk.store.models import Mode

        with database_errors(found.database):
            found.set_mode(Mode(name))
            found.changes.create(author="command line", what=f"Set the mode to {name}")
    say(_state(found))
    _warn_without_alerts(folder, found)


def stop(
    folder: Folder,
    client: Annotated[str | None, typer.Option(metavar="NAME", help="Only this client. Otherwise all.")] = None,
) -> None:
    """Halt all sending at once."""
    from replydesk.cli.terminal import say
    from replydesk.store.database import database_errors
    from replydesk.store.desk import clients_in, find_client

    for each in [find_client(folder, client)] if client else clients_in(folder).values():
        with database_errors(each.database):
            each.stop()
            each.changes.create(author="command line", what="Stopped all sending")
        say(_state(each))


def doctor(
    folder: Folder,
    client: Client = "default",
    test_alert: Annotated[bool, typer.Option("--test-alert", help="Also send an alert.")] = False,
) -> None:
    """Test each connection, and name what is wrong and its remedy."""
    from replydesk.cli.terminal import say
    from replydesk.live.office import open_office
    from replydesk.server.alerts import report
    from replydesk.server.doctor import examine
    from replydesk.server.serve import is_served

    with open_office(folder, client) as office:
        say(_state(office.client))
        say("A server is running." if is_served(folder) else f"No server is running. Start: replydesk serve {folder}")
        is_well = show_findings(examine(office))
        if test_alert:
            report(office, "This is a test.")
    sys.exit(0 if is_well else 1)


def show_findings(findings: "Iterable[Finding]") -> bool:
    """Say whether all is well."""
    from replydesk.cli.terminal import say

    is_well = True
    for each in findings:
        say(f"{'ok  ' if each.is_well else 'FAIL'}  {each.subject}: {each.text}")
        is_well &= each.is_well
    return is_well


def _warn_without_alerts(folder: "Path", client: "models.Client") -> None:
    from replydesk.cli.terminal import warn
    from replydesk.live.config import NO_ALERTS, config_path, read_config

    if client.mode == "auto" and not read_config(config_path(folder, client.name)).has_alerts:
        warn(NO_ALERTS)


def _state(client: "models.Client") -> str:
    name = "The desk" if client.name == "default" else f"The client {client.name}"
    if client.is_stopped:
        return f"{name} is stopped, and sends nothing. To go on, set its mode again: it was {client.mode}."
    return f"{name} is in {client.mode} mode: it {_MODES[client.mode]}."
