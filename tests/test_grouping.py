import random
from collections import Counter

import numpy as np
import pytest

from replydesk import Example, read_text
from replydesk.discover.history import grouping, vectors
from replydesk.discover.history.clusters import space
from replydesk.discover.history.grouping import find_groups, split_group
from replydesk.discover.history.records import Exchange, Group
from replydesk.discover.history.teaching import most_instructive
from replydesk.learn.cache import Cache
from replydesk.learn.encoder import Encoder
from replydesk.learn.models import ENGLISH, MULTILINGUAL
from replydesk.progress import watcher

QUESTIONS = {
    "parcel": "my parcel has not arrived and the tracking page shows nothing",
    "password": "I forgot my password and cannot log in to the account",
    "invoice": "could you send a copy of the last invoice by post",
    "hours": "what are the opening hours of your shop on Sundays",
    "lost": "the courier never delivered those goods we ordered weeks ago",
}
SWEDISH = {
    "parcel": "mitt paket har inte kommit fram och spårningssidan visar ingenting",
    "password": "jag har glömt mitt lösenord och kan inte logga in på kontot",
    "hours": "vilka öppettider har er butik och när är affären öppen på söndagar",
}
REPLIES = {
    "parcel": "Our carrier will trace the shipment and ship a replacement free of charge.",
    "password": "Choose Reset under Settings, then follow the link which we mail out.",
    "invoice": "Every bill can be downloaded as PDF from Billing history.",
    "hours": "Doors open at ten and close at six, all week long.",
}
HOLDING = "We have received your message and a colleague will get back to you within two working days."
FOOTER = "Thank you for choosing Acme. Follow us for news and offers. This mail is confidential. Kind regards, Support"
ODD_ONES = ["Do penguins migrate?", "Quarterly bond yields fell.", "Happy birthday, grandma!", "", "12345 ???"]
FILLERS = ["hello", "please", "thanks", "today", "again", "sorry", "urgent", "well", "now", "still", "hi", "okay"]


def asked(topic, count, reply="", questions=QUESTIONS):
    """Each lacks a word of the question, and has two others."""
    rng, made = random.Random(f"{topic}{reply}"), []
    for _ in range(count):
        words = questions[topic].split()
        del words[rng.randrange(len(words))]
        made.append((topic, Exchange(read_text(" ".join([rng.choice(FILLERS), *words, rng.choice(FILLERS)])), reply)))
    return made


def grouped(mail, model="none"):
    """The topics in each group."""
    topics, exchanges = zip(*mail, strict=True)
    return [Counter(topics[place] for place in each.members) for each in find_groups(exchanges, model, Cache())]


def whole(mail):
    return Group(tuple(range(len(mail))), len(mail))


@pytest.fixture(params=["none", ENGLISH])
def model(request, need_encoder):
    need_encoder(request.param)
    return request.param


def test_recurring_questions_are_grouped_largest_first_and_the_rest_is_left_out(model):
    odd = [("odd", Exchange(read_text(text))) for text in ODD_ONES]
    mail = asked("password", 14) + odd + asked("parcel", 30) + asked("hours", 4)
    assert grouped(mail, model) == [{"parcel": 30}, {"password": 14}, {"hours": 4}]


def test_mail_that_all_asks_the_same_is_one_group(english):
    assert grouped(asked("parcel", 80), ENGLISH) == [{"parcel": 80}]
    assert grouped(asked("parcel", 1) * 40) == [{"parcel": 40}]


@pytest.mark.parametrize("texts", [[], ["Hello"], [""] * 5, ODD_ONES])
def test_without_a_recurring_question_there_is_no_group(texts, model):
    assert find_groups([Exchange(read_text(text), HOLDING) for text in texts], model, Cache()) == []


def test_the_same_reply_joins_different_wordings_though_some_have_no_reply():
    others = [each for topic in ("password", "invoice", "hours") for each in asked(topic, 15, REPLIES[topic])]
    assert {"lost": 12} in grouped(others + asked("parcel", 12) + asked("lost", 12))
    answered = asked("parcel", 8, REPLIES["parcel"]) + asked("lost", 8, REPLIES["parcel"])
    assert grouped(others + answered + asked("parcel", 4) + asked("lost", 4))[0] == {"parcel": 12, "lost": 12}


def test_different_replies_part_alike_questions_under_a_common_footer(model):
    def answered(topic, reply, count):
        return [(reply, each) for _, each in asked(topic, count, f"{REPLIES[reply]} {FOOTER}")]

    mail = answered("parcel", "parcel", 20) + answered("parcel", "invoice", 15)
    mail += answered("password", "password", 14) + answered("hours", "hours", 13)
    assert grouped(mail, model) == [{"parcel": 20}, {"invoice": 15}, {"password": 14}, {"hours": 13}]


def test_a_holding_reply_joins_and_parts_nothing(model):
    mail = [each for topic in REPLIES for reply in (HOLDING, REPLIES[topic]) for each in asked(topic, 8, reply)]
    assert sorted(grouped(mail, model), key=list) == [{topic: 16} for topic in sorted(REPLIES)]


def test_a_question_is_joined_across_languages(multilingual):
    mail = [each for topic in SWEDISH for texts in (QUESTIONS, SWEDISH) for each in asked(topic, 15, questions=texts)]
    groups = grouped(mail, MULTILINGUAL)
    assert sorted(map(list, groups)) == [[topic] for topic in sorted(SWEDISH)]
    assert all(each.total() > 25 for each in groups)


def test_likeness_is_the_same_however_common_a_term(monkeypatch):
    monkeypatch.setattr(space, "_HOLDERS_OF_A_COMMON_TERM", 5)
    terms = [space.terms_of(each.message.text) for _, each in asked("parcel", 9) + asked("hours", 4)]
    points = space.Lens.fit(terms, nothing := np.empty((len(terms), 0))).space(terms, nothing)
    assert points.likeness(points) == pytest.approx((points.lexical @ points.lexical.T).toarray(), abs=1e-5)


def test_mail_beyond_the_survey_joins_the_groups(monkeypatch):
    monkeypatch.setattr(grouping, "MOST_SURVEYED", 40)
    odd = [("odd", Exchange(read_text(text))) for text in ODD_ONES]
    assert grouped(asked("parcel", 70) + asked("hours", 50) + odd) == [{"parcel": 70}, {"hours": 50}]


def test_a_split_parts_two_questions_and_shows_both(model):
    topics, exchanges = zip(*asked("parcel", 20), *asked("lost", 9), strict=True)
    parts = split_group(exchanges, whole(exchanges), model, Cache())
    assert [Counter(topics[place] for place in each.members) for each in parts] == [{"parcel": 20}, {"lost": 9}]
    assert all(len(each.members) / 2 < each.core <= len(each.members) for each in parts)


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [(["Hi"], [1]), (["Hi"] * 3, [3]), (["Parcel?", "Bill?"], [1, 1]), (["Hi", "hi", "HI!"], [2, 1])],
)
def test_a_split_of_a_tiny_group_loses_nobody(texts, sizes):
    exchanges = [Exchange(read_text(text)) for text in texts]
    assert [len(each.members) for each in split_group(exchanges, whole(texts), "none", Cache())] == sizes


def test_an_interrupted_run_goes_on_where_it_was(english, tmp_path, monkeypatch):
    def interrupting(items, description, total):
        for done, item in enumerate(items):
            if done == 25:
                raise KeyboardInterrupt
            yield item

    monkeypatch.setattr(vectors, "_STEP", 10)
    exchanges = [Exchange(read_text(f"{QUESTIONS[topic]} {n}")) for topic in ("parcel", "hours") for n in range(16)]
    token = watcher.set(interrupting)
    with pytest.raises(KeyboardInterrupt):
        find_groups(exchanges, ENGLISH, Cache(tmp_path))
    watcher.reset(token)

    expected, encoded, encode_all = find_groups(exchanges, ENGLISH, Cache()), [], Encoder.encode_all
    monkeypatch.setattr(Encoder, "encode_all", lambda self, texts: encoded.extend(texts) or encode_all(self, texts))
    for _ in range(2):
        assert find_groups(exchanges, ENGLISH, Cache(tmp_path)) == expected
        assert len(encoded) == 12


def test_an_empty_desk_is_taught_the_frequent_questions_first_and_each_once(empty_desk):
    topics, exchanges = zip(*asked("hours", 6), *asked("parcel", 30), *asked("password", 15), strict=True)
    messages = [each.message for each in exchanges] + list(map(read_text, ODD_ONES))
    assert [topics[n] for n in most_instructive(empty_desk, messages, 3, Cache())] == ["parcel", "password", "hours"]


def test_what_the_desk_knows_is_not_asked_for(empty_desk):
    topics, exchanges = zip(*asked("parcel", 40), *asked("hours", 5), strict=True)
    messages = [each.message for each in exchanges]
    empty_desk.learn(Example(each, ("parcel",)) for each in messages[:10])
    places = most_instructive(empty_desk, [*messages, read_text("")], 100, Cache())
    assert topics[places[0]] == "hours"
    unlabelled = {each.content for each in messages} - {each.content for each in messages[:10]}
    assert sorted(messages[place].content for place in places) == sorted(unlabelled)
    assert most_instructive(empty_desk, messages[:10], 5, Cache()) == []
