"""Separates what a sender newly wrote from the history that their mail program quoted."""

import re
from bisect import bisect_left
from typing import NamedTuple

from replydesk.mail.patterns import ADDRESS, CLOCK, RULE, WRAPPED_LENGTH, Phrases

_LONGEST_MARKER = 400
_ATTRIBUTION_LINES = 3
_HEADER_GAP, _HEADER_LINES = 12, 80
_GREETING_LINES, _GREETING_WORDS = 8, 3

_LABEL = Phrases(
    r"\*{0,2}(?:(?P<sender><from>)|(?P<to><to>)|(?P<copy><copy>)|(?P<date><date>)|(?P<subject><subject>))\*{0,2}\s{0,2}:"
)
_TITLE = Phrases(
    r"(?:[-_=*]{2,80}\s{0,3}(?:(?P<forward><forwarded>)|<original>)|(?:(?P<plain><forwarded>)|<original>)\s?:$)"
)
_WROTE = Phrases(r"\b<wrote>(?!\w)")
_ENDS_IN_WROTE = Phrases(r"\b<wrote>\s?(?::|:?\s?-+)?$")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[./-]\d\d?[./-]\d\d")
_LOTUS_TIME = re.compile(
    r"(?:\d\d?[./-]\d\d?[./-]\d{2,4}|^)\s{0,9}\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: [a-z]{2,4})?$|\d\d/\d{2,4}$"
)
_GROUPWISE = re.compile(r">>> ?[^>].*\d\d:\d\d.{0,9}>>>$")
_NOT_A_QUOTE = re.compile(r">(?:from |[\d=$€£])")
# Some programs mark with ":", ")" or "|". A table has "|" within its lines too.
_OTHER_MARKS = re.compile(r"(?m)(?:^(?:[:)](?: .*)?|\|(?: [^|\n]*)?)(?:\n|\Z)){2,}+")
# An attribution that was wrapped just before the ">" of its address.
_BROKEN_ADDRESS = re.compile(r"(<[^<>@\s]{1,64}@[^<>\s]{1,99})\n>(?=.{0,20}:)")
_QUOTE_MARK = re.compile(r"(?m)^[ \t]{0,8}> ?")


class Split(NamedTuple):
    own: str
    history: str
    """The first mail that follows in full, without its header; failing that, the marked lines."""
    is_forward: bool


class _Start(NamedTuple):
    first_line: int
    first_of_text: int
    is_forward: bool = False


def split_history(body: str) -> Split:
    return _Scan(body).split()


class _Scan:
    """History has two forms: lines marked with ">", between which the sender may write, and a whole mail under
    a title, a header or an attribution ("On Monday, Ann wrote:"), which runs to the end."""

    def __init__(self, body: str) -> None:
        body = _BROKEN_ADDRESS.sub(r"\1>", body)
        self.lines = _OTHER_MARKS.sub(lambda block: re.sub(r"(?m)^[:|)]", ">", block[0]), body).split("\n")
        self.plain = [line.strip(" \t\xa0\ufeff\u200b")[:_LONGEST_MARKER].lower() for line in self.lines]
        self._past_labels = 0
        """The labels above this line have been looked at."""

    def split(self) -> Split:
        own: list[int] = []
        attributed, spilling, resume_at = False, False, 0
        for number, line in enumerate(self.plain):
            if number < resume_at:
                continue
            if not line:
                own.append(number)
            elif start := self._start_at(number):
                own = own[: bisect_left(own, start.first_line)]
                if start.is_forward or not self._is_answered_inline(own, start):
                    history = "\n".join(self.lines[start.first_of_text :])
                    history = _QUOTE_MARK.sub("", history) if line[0] == ">" else history
                    return Split(self._join(own), history, start.is_forward)
                resume_at = start.first_of_text
            elif self._is_marked(number):
                if not attributed:
                    self._drop_attribution(own)
                attributed = True
            elif not (spilling := spilling or self._is_spill(number)):
                own.append(number)
                attributed = False
            spilling = spilling and bool(line) and line[-1] not in ".?!" and not self._is_marked(number)
        marked = [number for number, line in enumerate(self.plain) if line[:1] == ">" and self._is_marked(number)]
        if marked:
            own = self._without_footer(own, marked[-1])
        return Split(self._join(own), _QUOTE_MARK.sub("", "\n".join(self.lines[each] for each in marked)), False)

    def _is_answered_inline(self, own: list[int], start: _Start) -> bool:
        """Nothing but a greeting stands above the introduction, and the history turns out to be marked."""
        if start.first_line > _GREETING_LINES or sum(len(self.plain[each].split()) for each in own) > _GREETING_WORDS:
            return False
        following = range(start.first_of_text, start.first_of_text + _HEADER_GAP)
        return any(map(self._is_marked, [each for each in following if self._at(each)][:2]))

    def _without_footer(self, own: list[int], last_mark: int) -> list[int]:
        """Under a reply that stands above its quote, a rule begins a signature or a footer."""
        above = [number for number in own if number < last_mark]
        below = [self.plain[number] for number in own[len(above) :] if self.plain[number]]
        is_footer = below and RULE.match(below[0]) and not any(line.endswith("?") for line in below[2:])
        return above if is_footer and any(self.plain[number] for number in above) else own

    def _join(self, numbers: list[int]) -> str:
        while numbers and RULE.match(self.plain[numbers[-1]]):
            numbers.pop()
        return "\n".join(self.lines[number] for number in numbers).strip()

    def _at(self, number: int) -> str:
        return self.plain[number] if 0 <= number < len(self.plain) else ""

    def _is_marked(self, number: int) -> bool:
        line = self._at(number)
        if not line.startswith(">"):
            return False
        return not _NOT_A_QUOTE.match(line) or ">" in (self._at(number - 1)[:1], self._at(number + 1)[:1])

    def _is_spill(self, number: int) -> bool:
        """The end of a long marked line, which was wrapped after it was marked."""
        before, line = self._at(number - 1), self.lines[number].lstrip()
        if not self._is_marked(number - 1) or len(before) + len(line.split(" ", 1)[0]) < WRAPPED_LENGTH:
            return False
        unfinished = before[-1] not in ".?!:"
        if self._at(number + 1).startswith(">"):
            return unfinished or (len(line) < 20 and line[-1] not in ".?!" and before[-1] != "?")
        return unfinished and not line[0].isupper()

    def _start_at(self, number: int) -> _Start | None:
        line = self.plain[number]
        if line[0] == ">":
            if _GROUPWISE.match(line):
                return _Start(number, number + 1)
            title = None if self._at(number - 1).startswith(">") else _TITLE.match(line.lstrip("> "))
            return _Start(number, self._past_header(number + 1), True) if title and title.lastgroup else None
        if title := _TITLE.match(line):
            return _Start(number, self._past_header(number + 1), bool(title.lastgroup))
        if ":" in line[:20] and number >= self._past_labels and _LABEL.match(line):
            return self._header_at(number)
        if line[-1] in ":-" and not self._marks_follow(number):
            first = self._attribution_ending_at(number, is_sure=False)
            return None if first is None else _Start(first, number + 1)
        return None

    def _marks_follow(self, number: int) -> bool:
        following = next((each for each in range(number + 1, number + 6) if self._at(each)), number + 1)
        return self._is_marked(following)

    def _drop_attribution(self, own: list[int]) -> None:
        last = next((number for number in reversed(own[-6:]) if self.plain[number]), None)
        if last is not None and (first := self._attribution_ending_at(last, is_sure=True)) is not None:
            while own and own[-1] >= first:
                own.pop()

    def _attribution_ending_at(self, last: int, is_sure: bool) -> int | None:
        """Its first line. Unless marked lines follow, it must give an address or a time, as people seldom do."""
        found, text = None, ""
        for first in range(last, max(last - _ATTRIBUTION_LINES, -1), -1):
            line = self.plain[first]
            if not line or line[0] == ">" or (text and line[-1] in "?!"):
                break
            text = f"{line} {text}".strip()
            address, date = ADDRESS.search(text), _DATE.search(text)
            exact = bool(address or (date and CLOCK.search(text)))
            if _ENDS_IN_WROTE.search(text[-40:]):
                fits = exact or (is_sure and (bool(date) or text[-1] == ":"))
            elif text[-1] == ":" and _WROTE.search(text):
                fits = bool(date) and (exact or is_sure)
            else:  # In a language that has no phrases here.
                fits = text.endswith((">:", "> :") if not is_sure else ":") and bool(
                    address and date and CLOCK.search(text)
                )
            if fits and (found is None or date):
                found = first
            if fits and date:
                break
        return found

    def _labels_from(self, number: int) -> tuple[dict[str, str], int]:
        """The kinds of label in the header that starts here, with their lines; and the line after the last."""
        labels: dict[str, str] = {}
        last, gap = number - 1, 0
        for each in range(number, min(number + _HEADER_LINES, len(self.plain))):
            line = self.plain[each].lstrip("> ")
            if (label := _LABEL.match(line)) and label.lastgroup:
                labels.setdefault(label.lastgroup, line)
                last, gap = each, 0
            elif "subject" in labels or (gap := gap + (not ADDRESS.search(line))) > _HEADER_GAP // 2:
                break
        return labels, last + 1

    def _header_at(self, number: int) -> _Start | None:
        """A journey also has from, to and a date, so a header must show that it is a mail's."""
        labels, end = self._labels_from(number)
        self._past_labels = end
        first = number if "sender" in labels else self._lotus_start(number)
        header = " ".join(self.plain[first:end])
        timed, addressed = bool(CLOCK.search(header)), bool(ADDRESS.search(header))
        if "subject" in labels:
            is_mail = len(labels) + (first < number) >= 3 and (timed or addressed or "copy" in labels)
        else:
            is_mail = len(labels) >= 3 and timed and bool(ADDRESS.search(labels.get("sender", "")))
        return _Start(first, end) if is_mail else None

    def _lotus_start(self, number: int) -> int:
        """Lotus Notes gives the sender and the time above the labels, on one line or several."""
        for each in range(number - 1, max(number - 8, -1), -1):
            if _LOTUS_TIME.search(self.plain[each]):
                if not self.plain[each][0].isdigit():
                    return each
                above = range(each - 1, max(each - 4, -1), -1)
                return next((line for line in above if not self.plain[line].startswith("sent by")), each)
        return number

    def _past_header(self, number: int) -> int:
        for each in range(number, min(number + _HEADER_GAP, len(self.plain))):
            if _LABEL.match(self.plain[each].lstrip("> ")):
                return self._labels_from(each)[1]
        return number
