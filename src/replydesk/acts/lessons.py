"""From a labelled row, which may be a whole mail, to lessons of one sentence each."""

from collections.abc import Iterator

from replydesk.acts.cues import read_utterances
from replydesk.acts.utterances import Utterance
from replydesk.learn.protocol import Lesson
from replydesk.text.sentences import paragraphs

MOST_SENTENCES = 60
"""Of one text, the learner sees only so many."""


def sentence_lessons(row: Lesson) -> Iterator[Lesson]:
    analysis = paragraphs(row.text)
    if sum(map(len, analysis)) == 1:
        yield row._replace(key=f"{row.key}#0", text=analysis[0][0].text)
        return
    utterances = read_utterances(analysis, None)[:MOST_SENTENCES]
    bearers = {act: _bearers(act, utterances) for act in row.labels}
    for n, utterance in enumerate(utterances):
        acts = tuple(act for act in row.labels if utterance in bearers[act])
        yield Lesson(f"{row.key}#{n}", utterance.sentence.text, acts, row.message_id)


def _bearers(act: str, utterances: list[Utterance]) -> list[Utterance]:
    """The sentences with a cue for the act. Without one, any that carries matter might be the one."""
    cued = [each for each in utterances if act in each.acts]
    return cued or [each for each in utterances if not each.is_courtesy] or utterances
