"""Pairing: reply links found with the reference headers hidden, speed, and details that slip into proposals."""

import mailbox
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zlib import crc32

from planting import TEXTS, leaks, planted
from scipy.cluster.hierarchy import DisjointSet

from benchmarks.mining import Figure
from benchmarks.timing import Count, Share, milliseconds
from replydesk import Example, Reader, read_mail, read_text
from replydesk.discover.history.conversations import conversations
from replydesk.discover.history.pairing import pair
from replydesk.discover.history.proposing import propose
from replydesk.discover.history.records import Exchange
from replydesk.learn.models import ENGLISH
from replydesk.mail.headers import message_ids


def thread_numbers(messages):
    return {letter.place: number for number, letters in enumerate(conversations(messages)) for letter in letters}


def links(data):
    """A link is a mail and the nearest ancestor in the file that it names. It is found if both get into one thread."""
    mails = list(mailbox.mbox(data / "mail/people.mbox", create=False))
    messages = [read_mail(each.as_bytes()) for each in mails]
    places = {each.id: place for place, each in enumerate(messages)}
    named = [message_ids(f"{each['references'] or ''} {each['in-reply-to'] or ''}") for each in mails]
    parents = {n: places[known[-1]] for n, ids in enumerate(named) if (known := [id_ for id_ in ids if id_ in places])}
    threads = DisjointSet([*places, *(id_ for ids in named for id_ in ids)])
    for message, ids in zip(messages, named, strict=True):
        for id_ in ids:
            threads.merge(message.id, id_)
    true = [min(threads.subset(each.id)) for each in messages]
    hidden = [replace(each, thread=each.id) for each in messages]
    found = thread_numbers(hidden)
    made = [(one.place, other.place) for letters in conversations(hidden) for one, other in pairwise(letters)]
    for half, name in enumerate(("development half", "held-out half")):
        ours = {n for n, thread in enumerate(true) if crc32(thread.encode()) % 2 == half}
        wanted = [found[n] == found[parent] for n, parent in parents.items() if n in ours and n != parent]
        yield Share(f"{name}: found, of {len(wanted)} links", sum(wanted) / len(wanted), target=0.94)
        joined = [(one, other) for one, other in made if other in ours]
        false = [(one, other) for one, other in joined if true[one] != true[other]]
        yield Count(f"{name}: false, of {len(joined)} links made", len(false))
        yield Count(
            "  of them, between mails that both have references", sum(all(named[n] for n in each) for each in false)
        )


def mailbox_of(count):
    """All under one subject, and without reference headers."""
    inquiry = read_text("Where is my card?", subject="Card", recipients=("help@desk.example",))
    reply = read_text("It takes five days.", subject="Re: Card", sender="help@desk.example")
    for n in range(count // 2):
        customer, date = f"c{n}@example.org", datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=n)
        yield Example(replace(inquiry, id=f"q{n}", key=f"q{n}", sender=customer, date=date))
        yield Example(replace(reply, id=f"r{n}", key=f"r{n}", recipients=(customer,), date=date))


def speed(data):
    yield Figure("seconds to pair 100,000 mails", milliseconds(pair, list(mailbox_of(100_000))) / 1000)
    examples = [each for each in Reader().read(data / "flows/banking-all.csv") if isinstance(each, Example)]
    seconds = 0
    for label in (labels := sorted({each.answers for each in examples})[:20]):
        group = [Exchange(each.message) for each in examples if each.answers == label]
        others = [Exchange(each.message) for each in examples[:500] if each.answers != label]
        seconds += milliseconds(propose, group, others, ["en"], {}, ENGLISH) / 1000
    yield Figure("seconds to word 200 proposals, from 20", seconds * 200 / len(labels))


def slips():
    for language, texts in TEXTS.items():
        cases = [planted(seed, texts) for seed in range(1000, 1100)]
        found = [leaks(propose(group, others, [language], {}, "none"), secrets) for group, others, secrets in cases]
        yield Count(f"{language}: proposals with a planted detail, of {len(cases)}", sum(map(bool, found)))


def run(data):
    yield from links(data)
    yield from speed(data)
    yield from slips()
