"""154 templates on hundred-word mails, from raw text to the accepted answers, against spaCy's Matcher."""

import random
from collections import Counter
from itertools import product

import spacy
from spacy.matcher import Matcher

from benchmarks.timing import Row, milliseconds, take_turns
from replydesk import Answer, Playbook, Reader, Template
from replydesk.playbook.rules import Rules
from replydesk.text.lexicon.automaton import load_lexicon
from replydesk.text.sentences import paragraphs

TEMPLATES, WORDS, CONCEPTS, SYNONYMS = 154, 100, 200, 8
NO_ALWAYS_ASK = dict.fromkeys(Playbook().always_ask_in_force, "")


def hundred_word_mails(data):
    """Real mail, with its names and misspellings: each sentence is rewritten as plain words and a full stop, so
    that both matchers see the same tokens."""
    for message in Reader().messages(data / "mail/people.mbox"):
        sentences = [each.words for paragraph in paragraphs(message.text) for each in paragraph]
        text = [token for words in sentences for token in (*filter(str.isalpha, words), "!")]
        places = [place for place, token in enumerate(text) if token != "!"]
        if len(places) >= WORDS:
            yield " ".join(text[: places[WORDS - 1] + 1])


def invent_templates(mails, rng):
    """Shaped like the paper's sample: two contexts and a trigger, each three concepts with gaps between.
    Each is drawn from a mail, so that about one mail in four is accepted, as in the paper."""
    counts = Counter(word for mail in mails for word in mail.lower().split() if word != "!")
    common = rng.sample([word for word, _ in counts.most_common(CONCEPTS * SYNONYMS)], CONCEPTS * SYNONYMS)
    concepts = [common[start::CONCEPTS] for start in range(CONCEPTS)]
    concept_of = {word: number for number, words in enumerate(concepts) for word in words}

    def phrase(mail):
        sentences = [[concept_of[w] for w in each.split() if w in concept_of] for each in mail.lower().split("!")]
        known = rng.choice([each for each in sentences if len(each) >= 5])
        start = rng.randrange(len(known) - 4)
        return known[start : start + 5 : 2], [rng.randint(2, 7) for _ in range(2)]

    drawn = zip(rng.sample(mails, TEMPLATES), rng.sample(mails, TEMPLATES), strict=True)
    return concepts, [([phrase(mail), phrase(other)], [phrase(mail)]) for mail, other in drawn]


def our_rules(concepts, templates, languages):
    def written(phrases):
        return " ".join(f"[$c{a} {':' * x} $c{b} {':' * y} $c{c}]" for (a, b, c), (x, y) in phrases)

    answers = {
        str(n): Answer(templates=[Template(required="; ".join(map(written, each)))]) for n, each in enumerate(templates)
    }
    named = {f"c{n}": " ".join(words) for n, words in enumerate(concepts)}
    return Rules(Playbook(languages=languages, concepts=named, answers=answers, always_ask=NO_ALWAYS_ASK))


def spacy_matcher(concepts, templates):
    nlp = spacy.blank("en")
    nlp.tokenizer.rules = {}
    matcher = Matcher(nlp.vocab)

    def tokens(numbers, gaps):
        first, *others = ({"LOWER": {"IN": concepts[number]}} for number in numbers)
        skips = ({"IS_PUNCT": False, "OP": f"{{0,{gap}}}"} for gap in gaps)
        return [first, *(token for pair in zip(skips, others, strict=True) for token in pair)]

    for number, side in product(range(len(templates)), (0, 1)):
        matcher.add(2 * number + side + 1000, [tokens(*phrase) for phrase in templates[number][side]])

    def accepted(mail):
        keys = {key - 1000 for key, _, _ in matcher(nlp(mail))}
        return {str(key // 2) for key in keys if key ^ 1 in keys}

    return accepted


def run(data):
    mails = list(hundred_word_mails(data))
    concepts, templates = invent_templates(mails, random.Random(0))
    peer, plain = spacy_matcher(concepts, templates), our_rules(concepts, templates, [])
    expected = list(map(peer, mails))
    assert any(expected) and [set(plain.find(mail, None).accepted) for mail in mails] == expected

    def ours(languages, warm):
        load_lexicon.cache_clear()
        rules = our_rules(concepts, templates, languages)
        for mail in mails if warm else ["a"]:
            rules.find(mail, None)
        return milliseconds(lambda: [rules.find(mail, None) for mail in mails]) / len(mails)

    plainly, tolerantly, at_first, theirs = take_turns(
        lambda: ours([], warm=True),
        lambda: ours(["en"], warm=True),
        lambda: ours(["en"], warm=False),
        lambda: milliseconds(lambda: list(map(peer, mails))) / len(mails),
    )
    yield Row(f"A mail, of {len(mails)} with {sum(map(len, expected))} matches", plainly, theirs, "ms", target=50)
    yield Row("With inflection and spelling tolerance", tolerantly, theirs, "ms", target=15)
    yield Row("The same after a start, while words are new to it", at_first, theirs, "ms")
