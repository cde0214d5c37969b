"""Removes signatures, disclaimers and gateways' banners. In doubt a line stays: it might be the question."""

import re

from replydesk.mail.patterns import FIRST_PERSON, REQUEST, RULE, WRAPPED_LENGTH, Phrases

_MOST_SIGNATURE_LINES = 12
_SHORTEST_DISCLAIMER, _DISCLAIMER_WITHIN = 70, 8
_MOST_BRAND_WORDS = 2
_MOST_WORDS_OF_GREETINGS = 4

_CLOSING = Phrases(r"<closing>(?:\s?[/|,]\s?<closing>)?(?:[\s,.!]*$|, (?=\w))")
_DEVICE_LINE = Phrases(r"<device>\s(.{1,60}?)(?:<http\S*>|\.|\. <apology>[^.?]{0,40}\.?)?$")
_DEVICE = re.compile(
    r"iphone|ipad|ios|android|samsung|galaxy|huawei|xperia|blackberry|outlook|windows|yahoo|proton|\w*phone|mobil\w*|telefon\w*"
)
_DEVICE_FILLER = Phrases(r"(?:<device_filler>|\S*\d\S*)$")
_DISCLAIMER = Phrases(r"\b<disclaimer>")
_THIS_MESSAGE = Phrases(r"\b<this_message>")
_BANNER = Phrases(r"\W{0,9}<banner>")
_CONTACT = re.compile(r"\w@\w|\bwww\.|\b(?:\d[ ()./-]{0,2}){7}")
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def without_signature(text: str) -> str:
    paragraphs = [each for each in _PARAGRAPH_BREAK.split(text) if not _is_banner(each)]
    late = filter(None, map(_without_disclaimer, paragraphs[-_DISCLAIMER_WITHIN:]))
    text = "\n\n".join([*paragraphs[:-_DISCLAIMER_WITHIN], *late])
    lines = (text if _says_something(text) else "\n\n".join(paragraphs)).split("\n")
    _trim_end(lines)
    postscript = next((n for n, line in enumerate(lines) if n and _POSTSCRIPT.match(line[:6].lower())), len(lines))
    del lines[_signature_start(lines[:postscript]) : postscript]
    _trim_end(lines)
    return "\n".join(lines).strip()


def _says_something(text: str) -> bool:
    """If only a greeting and a name would be left, what looked like a footer was the message."""
    is_long = len(text.split(maxsplit=_MOST_WORDS_OF_GREETINGS)) > _MOST_WORDS_OF_GREETINGS
    return is_long or bool(REQUEST.search(text.lower()))


def _trim_end(lines: list[str]) -> None:
    while len(lines) > 1 and (RULE.match(lines[-1]) or is_device_line(lines[-1])):
        lines.pop()


def is_device_line(line: str) -> bool:
    """Such as "Sent from my iPhone", but not a sentence that begins so."""
    found = _DEVICE_LINE.match(line[:150].strip().lower())
    words = found[1].split() if found else []
    others = [word for word in words if not _DEVICE.match(word)]
    return len(others) < len(words) and sum(not _DEVICE_FILLER.match(word) for word in others) <= _MOST_BRAND_WORDS


def _is_banner(paragraph: str) -> bool:
    is_brief = len(paragraph) < 400 and paragraph.count("\n") < 4
    return is_brief and "?" not in paragraph and bool(_BANNER.match(paragraph.lower()))


def _without_disclaimer(paragraph: str) -> str:
    """A disclaimer begins on a line that speaks of the message itself. The sender's own lines may stand above."""
    lowered = paragraph.lower()
    mention = len(paragraph) >= _SHORTEST_DISCLAIMER and _THIS_MESSAGE.search(lowered)
    if not mention:
        return paragraph
    above = lowered.count("\n", 0, mention.start())
    lines = paragraph.split("\n")
    while above and len(lines[above - 1]) > WRAPPED_LENGTH and lines[above - 1].rstrip()[-1:] not in ".!?":
        above -= 1
    rest = " ".join(" ".join(lines[above:]).lower().split())
    if len(set(_DISCLAIMER.regex.findall(rest))) < 2 or "?" in rest or FIRST_PERSON.search(rest):
        return paragraph
    return "\n".join(lines[:above])


def _signature_start(lines: list[str]) -> int:
    """Going up from the end, the standard delimiter "-- ", or a closing or "--" with just contact details below."""
    start, seen = len(lines), 0
    only_details, has_contact = True, False
    for number in range(len(lines) - 1, 0, -1):
        line = lines[number].strip()
        lowered = line[:300].lower()
        if not line:
            continue
        if lines[number] == "-- ":
            start, only_details, has_contact = number, True, False
        elif line == "--" and only_details and has_contact:
            start, has_contact = number, False
        elif len(line) < 60 and (closing := _CLOSING.match(lowered)) and not line[closing.end() :][:1].islower():
            is_signature = only_details and has_contact and _is_detail(line[closing.end() :] or "-")
            return number if is_signature and _says_something("\n".join(lines[:number])) else start
        elif (seen := seen + 1) > _MOST_SIGNATURE_LINES or REQUEST.search(lowered):
            break
        else:
            only_details = only_details and _is_detail(line)
            has_contact = has_contact or bool(_CONTACT.search(lowered))
    return start


def _is_detail(line: str) -> bool:
    """A name, a title or an address, and not a sentence."""
    small_words = sum(word.isalpha() and word.islower() for word in line.rstrip(".!").split())
    reads_on = small_words and re.search(r"\d{5} [a-z]", line)
    return len(line) < 120 and small_words <= (0 if line[-1] in ".!" else 2) and not reads_on
