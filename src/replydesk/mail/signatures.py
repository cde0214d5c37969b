"""Removes signatures, disclaimers and gateways' banners. In doubt a line stays: it might be the question."""

import re

from replydesk.mail.patterns import FIRST_PERSON, REQUEST, RULE, Phrases

_MOST_SIGNATURE_LINES = 12
_LEAST_DISCLAIMER_WORDS, _DISCLAIMER_WITHIN = 12, 8

_CLOSING = Phrases(r"<closing>(?:\s?[/|,]\s?<closing>)?[\s,.!]*$")
_DEVICE = Phrases(
    r"<device>[\w '’-]{0,30}?(?:iphone|ipad|android|samsung|galaxy|huawei|xperia|blackberry|outlook|windows|yahoo|"
    r"mail\b|ios|smartphone|mobil|phone|telefon)[^.,?!<]{0,40}(?:<http\S*>)?(?:\.(?: <apology>[^.?]{0,40}\.?)?)?$"
)
_DISCLAIMER = Phrases(r"\b<disclaimer>")
_BANNER = Phrases(r"\W{0,9}<banner>")
_CONTACT = re.compile(r"\w@\w|\bwww\.|\b(?:\d[ ()./-]{0,2}){7}")
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def without_signature(text: str) -> str:
    paragraphs = [each for each in _PARAGRAPH_BREAK.split(text) if not _is_banner(each)]
    end = max(1, len(paragraphs) - _DISCLAIMER_WITHIN)
    paragraphs[end:] = [each for each in paragraphs[end:] if not _is_disclaimer(each)]
    lines = "\n\n".join(paragraphs).split("\n")
    lines = [line for line in lines if len(line) > 100 or not _DEVICE.match(line.strip().lower())] or lines
    postscript = next((n for n, line in enumerate(lines) if n and _POSTSCRIPT.match(line[:6].lower())), len(lines))
    lines[_signature_start(lines[:postscript]) : postscript] = []
    while len(lines) > 1 and RULE.match(lines[-1]):
        lines.pop()
    return "\n".join(lines).strip()


def _is_banner(paragraph: str) -> bool:
    return (
        len(paragraph) < 400
        and paragraph.count("\n") < 4
        and "?" not in paragraph
        and bool(_BANNER.match(paragraph.lower()))
    )


def _is_disclaimer(paragraph: str) -> bool:
    words = paragraph.lower().split()
    if len(words) < _LEAST_DISCLAIMER_WORDS or "?" in paragraph:
        return False
    text = " ".join(words)
    return len(set(_DISCLAIMER.regex.findall(text))) >= 2 and not FIRST_PERSON.search(text)


def _signature_start(lines: list[str]) -> int:
    """Going up from the end, the standard delimiter "-- ", or a closing or "--" with just contact details below."""
    start, seen = len(lines), 0
    only_details, has_contact = True, False
    for number in range(len(lines) - 1, 0, -1):
        line = lines[number].strip()
        lowered = line.lower()
        if not line:
            continue
        if lines[number] == "-- ":
            start, only_details, has_contact = number, True, False
        elif line == "--" and only_details and has_contact:
            start, has_contact = number, False
        elif len(line) < 60 and _CLOSING.match(lowered):
            return number if only_details and has_contact else start
        elif (seen := seen + 1) > _MOST_SIGNATURE_LINES or REQUEST.search(lowered[:300]):
            break
        else:
            only_details = only_details and _is_detail(line)
            has_contact = has_contact or bool(_CONTACT.search(lowered[:300]))
    return start


def _is_detail(line: str) -> bool:
    """A name, a title or an address, and not a sentence."""
    small_words = sum(word.isalpha() and word.islower() for word in line.rstrip(".!").split())
    return len(line) < 120 and small_words <= (0 if line[-1] in ".!" else 2)
