"""Tells people of trouble, by ways that do not depend on the desk's mailbox."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

import httpx

from replydesk.channels.couriers import couriers_of
from replydesk.errors import DeskError
from replydesk.live.letters import letter, mark_automatic, new_message_id, serialised
from replydesk.live.office import Office
from replydesk.live.troubles import troubles
from replydesk.store.models import Item, Reply
from replydesk.store.models.items import Way

_REMINDER = timedelta(days=1)
_MOST_IN_AN_ALERT = 20

log = logging.getLogger(__name__)


def raise_alerts(office: Office) -> None:
    """Each trouble is reported when it begins, and daily while it lasts. What reached nobody is tried again."""
    found, alerts = troubles(office), office.client.alerts
    alerts.exclude(name__in=found, raised__gt=office.now() - _REMINDER).delete()
    reported = set(alerts.values_list("name", flat=True))
    if new := {name: text for name, text in found.items() if name not in reported}:
        report(office, "\n".join(new.values()))
        for name in new:
            alerts.create(name=name, raised=office.now())


def raise_urgent_alerts(office: Office) -> None:
    """For risk to life and safety hazards. It names neither the sender nor any of their words."""
    due = list(office.client.items.filter(alert_due__isnull=False).order_by("id")[:_MOST_IN_AN_ALERT])
    if due:
        report(office, "\n".join(map(_urgent_line, due)), "A message needs a person now")
        office.client.items.filter(id__in=[each.id for each in due]).update(alert_due=None)


def _urgent_line(item: Item) -> str:
    titles = " and ".join(each.title for each in item.flags if each.raises_alert)
    where = f"It came by {item.medium} at {item.received:%Y-%m-%d %H:%M} UTC, and is first in the inbox"
    where += f" of the team {item.team}." if item.team else "."
    return f"Message {item.id} needs a person now: {titles}. {where}"


def report(office: Office, text: str, subject: str = "Replydesk needs attention") -> None:
    """Raises if no way of those that are set up works."""
    log.warning("Alert for %s: %s", office.client.name, text)
    wanted = office.config.alerts
    every = ((_post, wanted.webhook), (partial(_mail, subject=subject), wanted.mail))
    ways: list[Callable[[Office, str], None]] = [way for way, is_set_up in every if is_set_up]
    failures = []
    for way in ways:
        try:
            way(office, text)
        except DeskError as error:
            failures.append(str(error))
    if ways and len(failures) == len(ways):
        raise DeskError(f"The alert reached nobody: {' '.join(failures)}")


def _post(office: Office, text: str) -> None:
    """The form that Slack, Mattermost and Teams take. The URL is a secret there, so no error shows it."""
    assert office.config.alerts.webhook
    try:
        body = {"text": f"Replydesk ({office.client.name}): {text}"}
        httpx.post(office.config.alerts.webhook.reveal(), json=body, timeout=30).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DeskError(f"The alerts' webhook failed ({type(error).__name__}). Check its address.") from None


def _mail(office: Office, text: str, subject: str) -> None:
    first, *others = office.config.alerts.mail
    mail = letter(office, new_message_id(office), first, f"{subject} ({office.client.name})", text)
    mark_automatic(mail, "auto-generated")
    try:
        couriers_of(office)[Way.MAIL].send(Reply(recipient=first, copies=others, content=serialised(mail)))
    except OSError as error:
        raise DeskError(f"The alert's mail failed ({type(error).__name__}).") from None
