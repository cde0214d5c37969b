"""Tests each of a client's connections, and looks for what keeps its mail from being answered."""

from collections import Counter
from collections.abc import Iterator

from replydesk.channels.checks import Check, Finding, checks_of
from replydesk.live.config import NO_ALERTS
from replydesk.live.office import Office
from replydesk.live.troubles import troubles
from replydesk.store.models import Mode

_RECENT, _FEWEST = 500, 10
_REMEDIES = {
    "person": "If it comes through a group or forwarder of yours, list that under forwarders in the settings.",
    "forward": "If a web form of yours writes it, list the form under [forms].",
    "screen": "Mark the mail that was routine, and give verdicts on the audits, so that answers earn their credit.",
    "always-ask": "Look at the patterns under always_ask with: replydesk patterns explain.",
    "answer": "Add answers or examples for the most frequent questions.",
    "fit": "Let those answers' texts say more of what they cover, and give them examples.",
    "expired": "Bring those answers up to date, and move their expiry date.",
    "sending": 'Set sending = "earned" for the answers that the desk may send.',
    "language": "Name the desk's languages in the settings.",
    "text": "Give those answers a question and a text in each language.",
    "placeholders": "Give them values under [placeholders] in the settings.",
    "promise": "It is proved by verdicts on audits, of which it takes a few hundred.",
    "early": "This passes as new mail comes.",
    "stale": "Keep the server running, or raise stale_hours under [limits].",
    "addressed": "List all of the desk's aliases under addresses.",
    "recipient": "List your forwarders in the settings, and your web forms under [forms].",
    "ourselves": "If a web form mails from that address, list it under [forms].",
    "dmarc": "A forwarder that changes mail breaks DMARC. Deliver to the desk directly.",
    "stop": "Lift the stop with: replydesk mode DIR auto.",
    "mode": "Let it send with: replydesk mode DIR auto.",
    "way": "Add [smtp], [twilio] or a webhook for replies to the channels.",
    "length": "Give those answers a shorter sms text.",
    "hourly-cap": "Raise per_hour under [limits].",
}


def check_connections(office: Office, create_folders: bool = False) -> Iterator[Finding]:
    for check in checks_of(office.config, create_folders):
        yield from check.run()


def examine(office: Office) -> Iterator[Finding]:
    yield from Check("model", office.desk.prepare).run()
    yield from Check("screen", office.desk.check_screen).run()
    yield from Check("fit check", office.desk.check_fit).run()
    yield from check_connections(office)
    config = office.config
    if office.switches.mode == Mode.AUTO and config.has_mailbox and not config.can_send("mail"):
        yield Finding("smtp", False, "The desk is in auto mode, but cannot send mail. Add [smtp] to the channels.")
    if config.contact_form.enabled and not config.can_send("mail"):
        yield Finding("contact form", False, "Nobody can reply to it from the pages. Add [smtp] to the channels.")
    if (config.addresses or office.switches.mode == Mode.AUTO) and not config.has_alerts:
        yield Finding("alerts", False, NO_ALERTS)
    for text in troubles(office).values():
        yield Finding("trouble", False, text)
    yield from _strictest_guards(office)


def _strictest_guards(office: Office) -> Iterator[Finding]:
    """A guard that holds most mail does no harm, but often shows a setting that is missing."""
    recent = list(office.client.items.filter(decision__isnull=False).exclude(action="ignore").order_by("-id")[:_RECENT])
    examples = {reason.partition(":")[0]: reason for item in recent for reason in item.held_for}
    counts = Counter(name for item in recent for name in {reason.partition(":")[0] for reason in item.held_for})
    for name, count in counts.most_common():
        if len(recent) >= _FEWEST and count > len(recent) / 2:
            text = f"It held {count} of the last {len(recent)} messages ({examples[name].partition(': ')[2]})."
            yield Finding(f"guard {name}", True, f"{text} {_REMEDIES.get(name, '')}".strip())
