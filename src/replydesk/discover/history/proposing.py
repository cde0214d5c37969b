"""Words a proposal for a group of exchanges, without any customer's details."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from replydesk.discover.history.crowd import Background, Crowd
from replydesk.discover.history.details import Scrubber
from replydesk.discover.history.phrasing import distinctness, suggested_text, telling_words, typical_questions
from replydesk.discover.history.records import Exchange, Flag, Proposal
from replydesk.discover.history.templates import mined_templates
from replydesk.discover.history.typed import own_words
from replydesk.discover.history.voices import Voice, inquiry_of, reply_of
from replydesk.playbook import Variant
from replydesk.playbook.reply import PLACEHOLDER
from replydesk.records import NONE
from replydesk.text.language import detect, infer_languages
from replydesk.text.words import normalise

_MOST_READ, _MOST_VOICES, _MOST_OTHERS = 120, 40, 200
_WORDS_IN_AN_ID, _LONGEST_TITLE = 3, 80


def propose(
    group: Sequence[Exchange],
    others: Sequence[Exchange],
    languages: Sequence[str],
    teams: Mapping[str, str],
    model: str,
) -> Proposal:
    """`group` has the most typical first. `others` are a sample of the rest, and `teams` go by message key."""
    read, others = _sample(group), _spread(others, _MOST_OTHERS)
    languages, background = languages or _languages(read), Background([*read, *others])
    asking = _crowds([(each.message.content, each) for each in read], inquiry_of, languages, background)
    replying = _crowds([(each.reply, each) for each in _replied(group)], reply_of, languages, background)
    variants, flags = {}, []
    for language in asking | replying:
        questions, doubts = typical_questions(asking[language], language, model) if language in asking else ([], [])
        text, changes = suggested_text(replying[language], language) if language in replying else ("", [])
        if questions or text:
            variants[language] = Variant(questions=tuple(questions), text=text)
            flags += doubts + changes
        for crowds, said in ((asking, " ".join(questions)), (replying, text)):
            flags += Scrubber(crowds[language], language).doubts(said) if said else ()
    id_, title = _id_and_title(variants, asking)
    scrubbers = [Scrubber(crowd, language) for language, crowd in asking.items()]
    is_plain = cache(lambda word: any(each.is_plain(word) for each in scrubbers))
    templates = mined_templates(_spread(read, _MOST_VOICES), others, variants, languages, is_plain)
    votes = Counter(teams[each.message.key] for each in group if each.message.key in teams)
    team = max(votes, key=votes.__getitem__, default=None)
    return Proposal(id_, title, variants, team, templates, tuple(dict.fromkeys(flags)))


def flags_in(text: str, group: Sequence[Exchange], others: Sequence[Exchange] = ()) -> list[Flag]:
    """What in a text may belong to one customer's case. `others` can vouch for the team's own numbers and links."""
    read, text = _sample(group), normalise(text)
    language = detect(text, languages := _languages(read)) or languages[0]
    mail = [*read, *_spread(others, _MOST_OTHERS)]
    background, own = Background(mail), own_words(text, language, mail)
    replies = _crowds([(each.reply, each) for each in _replied(group)], reply_of, [language], background)
    inquiries = _crowds([(each.message.content, each) for each in read], inquiry_of, [language], background)
    as_reply, as_question = (
        Scrubber(crowds.get(language) or Crowd([], background), language, own).scrub(text)[1]
        for crowds in (replies, inquiries)
    )
    # What most customers write, such as a product's name, is nobody's detail either.
    return [flag for flag in dict.fromkeys(as_reply) if any(flag.words in each.words for each in as_question)]


def _sample(group: Sequence[Exchange]) -> list[Exchange]:
    """The most typical, a spread of the rest, in which other languages may stand, and the replies that are read."""
    half = _MOST_READ // 2
    chosen = [*group[:half], *_spread(group[half:], half), *_replied(group)]
    return list({each.message.key: each for each in chosen}.values())


def _replied(group: Sequence[Exchange]) -> Sequence[Exchange]:
    return _spread([each for each in group if each.reply], _MOST_READ // 2)


def _spread(exchanges: Sequence[Exchange], most: int) -> Sequence[Exchange]:
    return exchanges[:: (len(exchanges) - 1) // most + 1 or 1]


def _languages(exchanges: Sequence[Exchange]) -> Sequence[str]:
    return infer_languages([f"{each.message.content} {each.reply}" for each in exchanges]) or ("en",)


def _crowds(
    texts: Sequence[tuple[str, Exchange]],
    read: Callable[[Exchange, str], Voice],
    languages: Sequence[str],
    background: Background,
) -> dict[str, Crowd]:
    """By language, the commonest first. A text that is too short to tell counts as being in that one."""
    found = [detect(text, languages) for text, _ in texts]
    ranked = [language for language, _ in Counter(found).most_common() if language and language in languages]
    main, voices = next(iter(ranked), languages[0]), defaultdict[str, list[Voice]](list)
    for language, (_, exchange) in zip((each or main for each in found), texts, strict=True):
        if language in languages and len(voices[language]) < _MOST_VOICES:
            voices[language].append(read(exchange, language))
    return {language: Crowd(voices[language], background) for language in ranked or voices}


def _id_and_title(variants: Mapping[str, Variant], asking: Mapping[str, Crowd]) -> tuple[str, str]:
    """Both come from the first question, which has been scrubbed."""
    for language, variant in variants.items():
        for question in variant.questions:
            words, crowd = telling_words(question, language), asking[language]
            best = sorted(words, key=lambda word: -distinctness(word, crowd))[:_WORDS_IN_AN_ID]
            id_, title = "-".join(filter(best.__contains__, words)), PLACEHOLDER.sub("…", question)
            title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + " …"
            return id_ if id_ not in ("", NONE) else "answer", title
    return "answer", "A recurring question"
