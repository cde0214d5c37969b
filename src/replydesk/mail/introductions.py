"""Finds the lines with which a mail program introduces an older mail: a title, a header or an attribution."""

import re
from typing import NamedTuple

from replydesk.mail.lines import Lines
from replydesk.mail.patterns import Phrases

_ATTRIBUTION_LINES = 3
_HEADER_LINES, _LINES_BETWEEN_LABELS, _LINES_BELOW_TITLE, _LINES_ABOVE_LOTUS_LABELS = 80, 6, 12, 7

_LABEL = Phrases(
    r"[>\s]{0,9}\*{0,2}(?:(?P<sender><from>)|(?P<to><to>)|(?P<copy><copy>)|(?P<date><date>)|(?P<subject><subject>))"
    r"\*{0,2}\s{0,2}:"
)
_TITLE = Phrases(
    r"[-_=*]{2,80}\s{0,3}(?:(?P<forward><forwarded>)|<original>)|(?:(?P<plain_forward><forwarded>)|<original>)\s?:$"
)
_WROTE = Phrases(r"\b<wrote>(?!\w)")
_ENDS_IN_WROTE = Phrases(r"\b<wrote>\s?(?::|:?\s?-+)?$")
_DATE_OPENER = Phrases(r"<date_opener> ")
_PERSONAL = Phrases(r"(?<!\S)<pronoun,first_person>\s")
_ADDRESS = re.compile(r"\w@\w")
_BRACKETED_ADDRESS = re.compile(r"[<\[(]\s?\S{1,70}@")
_CLOCK = re.compile(r"\d[:.h]\d\d\b")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[./-]\d\d?[./-]\d\d")
_LOTUS_TIME = re.compile(
    r"(?:\d\d?[./-]\d\d?[./-]\d{2,4}|^)\s{0,9}\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: [a-z]{2,4})?$|\d\d/\d{2,4}$"
)
_GROUPWISE = re.compile(r">>> ?[^>].*\d\d:\d\d.{0,9}>>>$")


class Introduction(NamedTuple):
    start: int
    end: int
    """The first line of the older mail's text."""
    is_forward: bool = False
    is_bare_header: bool = False


class Introductions:
    """To be asked about one line after another, from the top."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._past_labels = 0

    def at(self, number: int) -> Introduction | None:
        """An introduction that shows at this line. An attribution over marked lines is none: they end by themselves."""
        lines, line = self._lines, self._lines[number]
        if line[0] == ">":
            if _GROUPWISE.match(line):
                return Introduction(number, number + 1)
            title = None if lines.is_marked(number - 1) else _TITLE.match(line.lstrip("> "))
            return Introduction(number, self._past_header(number + 1), True) if title and title.lastgroup else None
        if title := _TITLE.match(line):
            return Introduction(number, self._past_header(number + 1), bool(title.lastgroup))
        if ":" in line[:20] and number >= self._past_labels and _LABEL.match(line):
            return self._header_at(number)
        if line[-1] in ":-" and not any(map(lines.is_marked, lines.following(number + 1, 5)[:1])):
            start = self.attribution_ending_at(number, over_marks=False)
            return None if start is None else Introduction(start, number + 1)
        return None

    def attribution_ending_at(self, last: int, over_marks: bool) -> int | None:
        """The first line of "On Monday, Ann wrote:". If it was wrapped, that is the line with the date."""
        found, text = None, ""
        for first in range(last, last - _ATTRIBUTION_LINES, -1):
            line = self._lines[first]
            is_whole = found is not None and (line.endswith(".") or _DATE_OPENER.match(text))
            if not line or line[0] == ">" or is_whole or (text and line[-1] in "?!"):
                break
            text = f"{line} {text}".strip()
            if _is_attribution(text, over_marks):
                if _DATE.search(text):
                    return first
                found = first if found is None else found
        return found

    def _labels_from(self, number: int) -> tuple[dict[str, str], int]:
        """The kinds of label in the header that starts here, with their lines; and the line after the last."""
        labels: dict[str, str] = {}
        end, gap = number, 0
        for each in range(number, number + _HEADER_LINES):
            line = self._lines[each]
            if (label := _LABEL.match(line)) and label.lastgroup:
                labels.setdefault(label.lastgroup, line)
                end, gap = each + 1, 0
            elif "subject" in labels or (gap := gap + (not _ADDRESS.search(line))) > _LINES_BETWEEN_LABELS:
                break
        return labels, end

    def _header_at(self, number: int) -> Introduction | None:
        """A journey also has from, to and a date, so a header must show that it is a mail's."""
        labels, self._past_labels = self._labels_from(number)
        start = number if "sender" in labels else self._lotus_start(number)
        header = " ".join(self._lines.plain[start : self._past_labels])
        if "subject" in labels:
            signs = bool(_CLOCK.search(header) or _ADDRESS.search(header) or "copy" in labels)
        else:
            signs = bool(_CLOCK.search(header) and _ADDRESS.search(labels.get("sender", "")))
        is_header = signs and len(labels) + (start < number) >= 3
        return Introduction(start, self._past_labels, is_bare_header=True) if is_header else None

    def _lotus_start(self, number: int) -> int:
        """Lotus Notes gives the sender and the time above the labels, on one line or several."""
        for each in range(number - 1, number - 1 - _LINES_ABOVE_LOTUS_LABELS, -1):
            if _LOTUS_TIME.search(self._lines[each]):
                if not self._lines[each][0].isdigit():
                    return each
                return max(0, each - 2 if self._lines[each - 1].startswith("sent by") else each - 1)
        return number

    def _past_header(self, number: int) -> int:
        labelled = (each for each in range(number, number + _LINES_BELOW_TITLE) if _LABEL.match(self._lines[each]))
        return next((self._labels_from(each)[1] for each in labelled), number)


def _is_attribution(text: str, over_marks: bool) -> bool:
    """Unless marked lines follow, it must give an address or a time, as people seldom do."""
    address, date, ends_in_colon = bool(_ADDRESS.search(text)), bool(_DATE.search(text)), text[-1] == ":"
    time = date and bool(_CLOCK.search(text))
    if not over_marks and not _BRACKETED_ADDRESS.search(text) and _PERSONAL.search(text):
        return False
    if _ENDS_IN_WROTE.search(text[-40:]):
        return address or time or (over_marks and (date or ends_in_colon))
    if ends_in_colon and _WROTE.search(text):
        return date and (address or time or over_marks)
    # In a language that has no phrases here.
    return address and time and text.endswith(":" if over_marks else (">:", "> :"))
