"""HTML to plain text, with quotes marked by ">" so that one set of rules finds them in both."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from replydesk.mail.limits import MOST_TAGS, UnreadableError

_UNSEEN = {"script", "style", "title", "template", "xml"}
_PARAGRAPHS = {"p", "blockquote", "hr", "table", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "dt", "dd", "pre", "address", "article", "section", "header", "footer", "center"}
_HIDDEN = re.compile(r"display:\s*none")
_MERE_INDENT = re.compile(r"border:\s*none")
_SPACE = re.compile(r"[ \t\n\r\f]+")


def html_text(html: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_Writer(), encoding="utf-8", huge_tree=True)
    # Whatever follows the end tag is shown by mail programs, but dropped by the parser.
    parser.feed(re.sub(r"(?i)</(?:html|body)>", "", html).encode(errors="replace") or b" ")
    return str(parser.close())


class _Element(NamedTuple):
    hidden: bool = False
    quoted: bool = False
    preformatted: bool = False
    is_paragraph: bool = False


class _Writer:
    """The parser calls `start` and `end` in matching pairs."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._open = [_Element()]
        self._tags = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._tags += 1
        if self._tags > MOST_TAGS:
            raise UnreadableError(f"the HTML has more than {MOST_TAGS:,} tags")
        hidden, quoted, preformatted, _ = self._open[-1]
        style = attributes.get("style", "").lower()
        # Outlook writes every line as a paragraph without margins.
        paragraph = tag in _PARAGRAPHS and not attributes.get("class", "").endswith("MsoNormal")
        self._break(tag, paragraph)
        self._open.append(
            _Element(
                hidden or tag in _UNSEEN or bool(_HIDDEN.search(style)),
                quoted or (tag == "blockquote" and not _MERE_INDENT.search(style)),
                preformatted or tag == "pre",
                paragraph,
            )
        )
        if tag == "br":
            self._end_line()

    def end(self, tag: str) -> None:
        self._break(tag, self._open[-1].is_paragraph)
        self._open.pop()

    def data(self, text: str) -> None:
        hidden, _, preformatted, _ = self._open[-1]
        if not hidden:
            *whole_lines, rest = text.split("\n") if preformatted else [text]
            for line in whole_lines:
                self._pieces.append(line)
                self._end_line()
            self._pieces.append(rest)

    def close(self) -> str:
        self._end_line()
        return "\n".join(self._lines)

    def _break(self, tag: str, paragraph: bool) -> None:
        if tag in ("td", "th"):
            self._pieces.append(" ")
        elif tag in _LINES or tag in _PARAGRAPHS:
            if "".join(self._pieces).strip(" \t\n\r\f"):
                self._end_line()
            self._pieces.clear()
            if paragraph:
                self._end_line()

    def _end_line(self) -> None:
        written = "".join(self._pieces).replace("\xa0", " ")
        line = "-- " if written.lstrip() == "-- " else _SPACE.sub(" ", written).strip()
        self._pieces.clear()
        if line or (self._lines and self._lines[-1]):
            self._lines.append(f"> {line}" if line and self._open[-1].quoted else line)
