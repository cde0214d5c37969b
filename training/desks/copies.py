"""Makes mails that ask in the sheet's own words.

The corpus's plain mails avoid those words, and its look-alikes use them. From that alone, a model would learn that a
mail which is much like the question is not settled by the answer.
"""

import random
import re
from collections.abc import Iterator

from training.desks.corpus import Mail, Organisation
from training.desks.noise import shortened

_WHOLE_SENTENCE_MARK = re.compile(r"\[\[[a-z0-9-]+: [A-ZÅÄÖÜČĆŠŽ][^\]]*[.?!]\]\]")


def copies(desk: Organisation, chance: random.Random) -> Iterator[Mail]:
    """Each question alone, beside another, or in place of a mail's request."""

    def marked(id_: str) -> str:
        question = desk.answers[id_].questions[0]
        return f"[[{id_}: {shortened(question, chance, 0.8) if chance.random() < 0.4 else question}]]"

    plain = (each for each in desk.mails if each.kind == "plain" and len(each.requests) == 1)
    stories = [each for each in plain if _WHOLE_SENTENCE_MARK.sub("", each.written).count(" ") > 5]
    stories = [each for each in stories if _WHOLE_SENTENCE_MARK.search(each.written)]
    for id_ in desk.answers:
        if (draw := chance.random()) < 0.4:
            yield Mail("plain", marked(id_))
        elif draw < 0.5:
            yield Mail("two", f"{marked(id_)} {marked(chance.choice([each for each in desk.answers if each != id_]))}")
        own = [each for each in stories if each.settling == (id_,)]
        if found := own if own and chance.random() < 0.7 else [each for each in stories if not each.message.subject]:
            before, after = _WHOLE_SENTENCE_MARK.split(chance.choice(found).written)
            yield Mail("plain", before + marked(id_) + after)


def with_copies(desk: Organisation, share: float, chance: random.Random) -> Organisation:
    """`share` of its own mails stay."""
    return desk._replace(mails=[*chance.sample(desk.mails, round(share * len(desk.mails))), *copies(desk, chance)])
