"""Removes signatures, disclaimers and gateways' banners. In doubt a line stays: it might be the question."""

import re

from replydesk.mail.patterns import FIRST_PERSON, REQUEST, RULE, WRAPPED_LENGTH, Phrases

_MOST_SIGNATURE_LINES = 12
_SHORTEST_DISCLAIMER, _DISCLAIMER_WITHIN = 70, 8

_CLOSING = Phrases(r"<closing>(?:\s?[/|,]\s?<closing>)?[\s,.!]*$")
_DEVICE = Phrases(
    r"<device>[\w '’-]{0,30}?(?:iphone|ipad|android|samsung|galaxy|huawei|xperia|blackberry|outlook|windows|yahoo|"
    r"mail\b|ios|smartphone|mobil|phone|telefon)[^.,?!<]{0,40}(?:<http\S*>)?(?:\.(?: <apology>[^.?]{0,40}\.?)?)?$"
)
_DISCLAIMER = Phrases(r"\b<disclaimer>")
_THIS_MESSAGE = Phrases(r"\b<this_message>")
_BANNER = Phrases(r"\W{0,9}<banner>")
_CONTACT = re.compile(r"\w@\w|\bwww\.|\b(?:\d[ ()./-]{0,2}){7}")
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def without_signature(text: str) -> str:
    paragraphs = [each for each in _PARAGRAPH_BREAK.split(text) if not _is_banner(each)]
    late = paragraphs[-_DISCLAIMER_WITHIN:]
    cut = [*paragraphs[:-_DISCLAIMER_WITHIN], *filter(None, map(_without_disclaimer, late))]
    paragraphs = cut or paragraphs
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
