"""Reading mail and finding its new text, against `email` with policy.default and mail-parser-reply."""

import subprocess
import sys
import tempfile
from email import message_from_bytes, policy
from pathlib import Path

from mailparser_reply import EmailReplyParser

from benchmarks.timing import Row, milliseconds, take_turns
from replydesk import create_desk, read_mail
from replydesk.mail import split_mailbox

HEAD = "From: ann@example.org\nSubject: Question\n"
# Each makes a mail that is about as long as it is told.
AWKWARD = {
    "one line": lambda size: f"{HEAD}\nHello\n" + "word " * (size // 5),
    "one word": lambda size: f"{HEAD}\nHello\n" + "a" * size,
    "deep quoting": lambda size: (
        f"{HEAD}\n" + "".join(">" * n + " On Monday, Bo wrote:\n" for n in range(int(size**0.5)))
    ),
    "many quotes": lambda size: f"{HEAD}\n" + "Bo wrote:\n> old\nnew\n" * (size // 20),
    "header labels": lambda size: f"{HEAD}\n" + "To: a@b\n" * (size // 8),
    "blank space": lambda size: f"{HEAD}\nHello" + "\n \t" * (size // 3) + "Bye",
    "nested HTML": lambda size: f"{HEAD}Content-Type: text/html\n\n" + "<blockquote>old" * (size // 15),
    "encoded subject": lambda size: "Subject: " + "=?utf-8?q?a?= " * (size // 14) + f"\n{HEAD}\nHello",
}
_parser = EmailReplyParser(languages=["en"])


def peer(raw):
    try:
        mail = message_from_bytes(raw, policy=policy.default)
        body = mail.get_body(("plain", "html"))
        return mail["from"], mail["subject"], _parser.read(text=body.get_content() if body else "").latest_reply
    except (LookupError, ValueError):
        return None


def per_mail(read, mails):
    return lambda: milliseconds(lambda: [read(raw) for raw in mails]) / len(mails)


def peak_memory(folder, mails):
    """Of `replydesk answer` on an mbox whose mails carry 1 MB each, in MB."""
    attachment = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n" + ("QUJD" * 19 + "\n") * 13_000
    with (mbox := Path(folder, "mbox")).open("w") as file:
        file.writelines(f"From a Mon Jan  4 09:15:00 2027\n{HEAD}{attachment}\n" for _ in range(mails))
    script = "import atexit, benchmarks.timing as t; atexit.register(lambda: print(t.peak_megabytes()))\n"
    script += "import replydesk.__main__"
    command = [sys.executable, "-c", script, "answer", folder, mbox, "--json"]
    return float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])


def run(data):
    with (data / "mail/people.mbox").open("rb") as file:
        people = list(split_mailbox(file))
    samples = [path.read_bytes() for path in sorted(data.glob("mail/mime-*/**/*.eml"))]
    for name, mails, target in (("ordinary mails", people, 2), ("MIME samples", samples, 0)):
        times = take_turns(per_mail(read_mail, mails), per_mail(peer, mails))
        yield Row(f"A mail, of {len(mails):,} {name}", *times, "ms", target)
    for name, make in AWKWARD.items():
        large, small = take_turns(*(per_mail(read_mail, [make(size).encode()]) for size in (900_000, 90_000)))
        yield Row(f"900 kB against ten times 90 kB: {name}", large, 10 * small, "ms", target=0.5)
    with tempfile.TemporaryDirectory() as folder:
        create_desk(folder).close()
        yield Row(
            "Peak memory: a 1 GB mbox against 10 MB", peak_memory(folder, 1000), peak_memory(folder, 10), "MB", 0.9
        )
