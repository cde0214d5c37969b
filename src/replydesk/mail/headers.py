"""Reads header values, however they were written."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime

from replydesk.files import decode

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=\s*(?==\?))*=\?[^?\s]+\?[bq]\?[^?]*\?=", re.IGNORECASE)
_NAMES = re.compile(r'"(?:[^"\\]|\\.)*+"(?!@)|\([^()]*+\)')
_ADDRESS = re.compile(r'(?<![^\s<>,;:"])(?:"[^"]++"|[^\s<>,;:"@]++)@[^\s<>,;"@]++')
_IN_BRACKETS = re.compile(r"<([^<>]++)>")
_MAIL_DATE = re.compile(r"(?:\w{3},\s*)?\d\d? \w{3} \d{2,4} \d\d?:\d\d(?::\d\d)?(?: [+-]\d{4}| GMT| UT| [ECMP][SD]T|$)")
_ZONE_HOURS = {None: 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}


def raw_text(value: str, charset: str | None = None) -> str:
    """A value on one line. Bytes outside ASCII, which the parser left as they were, are decoded."""
    if not value.isascii():
        with suppress(UnicodeEncodeError):  # It has been decoded already.
            value = decode(value.encode("ascii", "surrogateescape"), charset)
    return " ".join(value.split())


def header_text(value: str) -> str:
    """With encoded words (RFC 2047) decoded. Those that are broken stay as they are."""

    def decoded(run: re.Match[str]) -> str:
        with suppress(HeaderParseError, ValueError):
            parts = decode_header(run[0])
            return "".join(decode(part, charset) if isinstance(part, bytes) else part for part, charset in parts)
        return run[0]

    return " ".join(_ENCODED_WORDS.sub(decoded, value).split())


def addresses(value: str) -> tuple[str, ...]:
    """The addresses in a header. One that merely stands in a display name is none of them."""
    found: list[str] = []
    for entry in _NAMES.sub(" ", value).replace(";", ",").split(","):
        bracketed = _IN_BRACKETS.findall(entry)
        found += _ADDRESS.findall(bracketed[-1] if bracketed else entry)
    return tuple(found)


def message_ids(value: str) -> list[str]:
    return _IN_BRACKETS.findall(value) or value.split()[:1]


def parse_date(written: str) -> datetime | None:
    """None unless it names one moment for certain. 01/02/2027 could be either of two days."""
    quick = parsedate_to_datetime if _MAIL_DATE.match(written) else datetime.fromisoformat
    for parse in (quick, _parse_local_date) if written else ():
        with suppress(ValueError, OverflowError, KeyError):
            date = parse(written[:100])
            date.utcoffset()  # This fails for an impossible zone.
            return date if 1 < date.year < 9999 else None
    return None


def _parse_local_date(written: str) -> datetime:
    from dateutil.parser import parse

    def zone(name: str | None, offset: int | None) -> int:
        return _ZONE_HOURS[name] * 3600 if offset is None else offset

    day_first = (False,) if written[:4].isdigit() else (True,) if re.match(r"\d+\.", written) else (True, False)
    # Two defaults that differ show up whatever the text leaves out.
    defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2001, 3, 3, tzinfo=UTC)
    date: datetime
    (date,) = {parse(written, default=day, dayfirst=order, tzinfos=zone) for order in day_first for day in defaults}
    return date
