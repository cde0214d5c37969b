"""Regular expressions over the phrases of text/languages/*/mail.toml."""

import re
from functools import cached_property

from replydesk.text.phrases import any_of


class Phrases:
    """`<key>` stands for that key's phrases, and `<one,two>` for those of both. It matches lower-case text.

    It is compiled on first use: most runs need few of them, and together they take a tenth of a second.
    """

    def __init__(self, template: str) -> None:
        self._template = template

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(
            re.sub(r"(?<!\?P)<([a-z_,]+)>", lambda key: any_of("mail", *key[1].split(",")), self._template)
        )

    def match(self, text: str) -> re.Match[str] | None:
        return self.regex.match(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)


WRAPPED_LENGTH = 55
"""A line of this length may have been broken by a mail program."""
RULE = re.compile(r"[-_=*\s]*$")
REQUEST = Phrases(r"\?(?!\w)|\b<request>")
FIRST_PERSON = Phrases(r"\b<first_person>\b")
