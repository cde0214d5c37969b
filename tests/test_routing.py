import random
from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytest

from replydesk import read_text
from replydesk.learn.cache import Cache
from replydesk.learn.learner import KernelLearner
from replydesk.learn.models import ENGLISH
from replydesk.route import router
from replydesk.route.ledger import Routed
from replydesk.route.order import as_if_live
from replydesk.route.parts import parts
from replydesk.route.switchboard import Switchboard

TOPICS = {
    "billing": "invoice payment refund charge receipt price",
    "shipping": "parcel courier delivery tracking warehouse late",
    "accounts": "password login locked username reset profile",
}
FILLER = "hello please could you help me with the thing today thanks again soon regards"


def mail(topic, seed, **headers):
    chance = random.Random(f"{topic} {seed}")
    words = chance.choices(TOPICS[topic].split(), k=4) + chance.choices(FILLER.split(), k=8)
    return read_text(f"{' '.join(words)} {seed}", **headers)


def flow(count, start=0):
    topics = random.Random(start).choices(list(TOPICS), k=count)
    return [Routed(mail(topic, start + n), topic) for n, topic in enumerate(topics)]


def taught(lessons, folder=None, make_learner=None):
    board = Switchboard(Cache(folder), make_learner)
    for lesson in lessons:
        board.teach(*lesson)
    return board


def guesses(board, message, model="none", languages=("en",)):
    return board.rank([message], model, languages, 5)[0]


def team(board, message, **options):
    return guesses(board, message, **options)[0].id


def verdicts(board, model="none"):
    return board.rank([mail(topic, "probe") for topic in TOPICS], model, ["en"], 5)


@pytest.mark.parametrize("make_learner", [None, KernelLearner])
def test_it_guesses_nothing_until_taught_and_then_learns_the_topics(make_learner):
    assert verdicts(taught([], make_learner=make_learner)) == [[], [], []]
    assert [each[0].id for each in verdicts(taught(flow(40), make_learner=make_learner))] == list(TOPICS)


@pytest.mark.parametrize(
    "headers",
    [
        lambda name, n: {"sender": f"{name}@example.org"},
        lambda name, n: {"sender": f"person{n}@{name}.example"},
        lambda name, n: {"recipients": (f"{name}@example.org, other{n}@example.org",)},
        lambda name, n: {"subject": f"{'Re: ' * (n % 2)}{name}"},
    ],
)
def test_headers_alone_tell_teams_apart(headers):
    names = random.Random(0).choices(["north", "south", "west"], k=90)
    board = taught((mail("billing", n, **headers(name, n)), name) for n, name in enumerate(names))
    for name in set(names):
        assert team(board, mail("billing", 99, **headers(name, 99))) == name


def test_reply_and_forward_prefixes_count_for_nothing():
    board = taught((mail(topic, n, subject=f"Re: {topic}"), topic) for n in range(5) for topic in TOPICS)
    plain, prefixed = (read_text("Any news?", subject=each) for each in ("billing", "SV: Fwd: RE[2]: billing"))
    assert guesses(board, plain) == guesses(board, prefixed)


def test_a_reply_follows_its_thread():
    board = taught([*((mail(topic, 0, thread=topic), topic) for topic in TOPICS), *flow(60, 1)])
    assert [team(board, read_text("Any news?", thread=topic)) for topic in TOPICS] == list(TOPICS)


def test_a_new_team_is_guessed_after_one_lesson():
    board = taught([*flow(200), (read_text("My lawyer will sue you for breach of contract"), "legal")])
    assert team(board, read_text("Our lawyer says this is a breach of the contract")) == "legal"


def test_it_follows_a_topic_that_moves_to_another_team():
    moved = [(message, "shipping" if topic == "billing" else topic) for message, topic in flow(30, 1000)]
    assert [each[0].id for each in verdicts(taught(flow(300) + moved))] == ["shipping", "shipping", "accounts"]


@pytest.mark.parametrize("wrong", ["shipping", "misspelt"])
def test_a_late_correction_counts_from_the_next_message(wrong):
    first, similar = read_text("Where is my gift voucher code?"), read_text("I lost the gift voucher code")
    board = taught([(first, wrong), *flow(200)])
    assert team(board, similar) == wrong
    board.teach(first, "billing")
    assert team(board, similar) == "billing"
    assert {each.id for each in guesses(board, similar)} == set(TOPICS)


def test_teams_are_merged_and_removed_and_that_can_be_undone():
    board = taught(flow(60))
    before = verdicts(board)
    board.set_names({"billing": "orders", "shipping": "orders", "accounts": None})
    (billing,), (shipping,), (accounts,) = verdicts(board)
    assert billing.id == shipping.id == accounts.id == "orders"
    assert billing.score == pytest.approx(sum(each.score for each in before[0] if each.id != "accounts"), abs=1e-5)
    assert accounts.score < 0.5
    board.set_names({})
    assert verdicts(board) == before


def test_scores_match_how_often_the_guess_is_right():
    chance, board, scores, hits = random.Random(0), taught(flow(3)), [], []
    for message, topic in flow(900, 10):
        right = topic if chance.random() < 0.6 else chance.choice(list(TOPICS))
        best = guesses(board, message)[0]
        scores.append(best.score)
        hits.append(best.id == right)
        board.teach(message, right)
    assert fmean(hits[300:]) > 0.65
    assert fmean(scores[300:]) == pytest.approx(fmean(hits[300:]), abs=0.05)


def test_many_teams_and_odd_messages():
    odd = [read_text(""), read_text("", subject="Re:"), read_text("?", sender="@"), read_text("x" * 50_000)]
    board = taught([*((each, "odd") for each in odd), *((read_text(f"code{n}"), f"team{n}") for n in range(40))])
    assert [team(board, read_text(f"About code{n}")) for n in range(40)] == [f"team{n}" for n in range(40)]
    assert all(0 < sum(each.score for each in guesses(board, message)) <= 1 for message in odd)


@pytest.mark.parametrize("model", ["none", ENGLISH])
def test_neither_ranking_nor_restarts_nor_the_cache_change_the_result(model, need_encoder, tmp_path, monkeypatch):
    need_encoder(model)
    monkeypatch.setattr(router, "_LARGE_DESK", 50)
    lessons = flow(160)
    lessons.insert(130, Routed(lessons[3].message, "legal"))
    live = taught([], tmp_path)
    for number, lesson in enumerate(lessons):
        guesses(live, lesson.message, model)
        live.teach(*lesson)
        if number == 120:
            live.save()
    expected = verdicts(live, model)
    assert verdicts(taught(lessons), model) == expected

    learned, learn = [], router.Router.learn
    monkeypatch.setattr(router.Router, "learn", lambda *arguments: learned.append(learn(*arguments)))
    assert verdicts(taught(lessons, tmp_path), model) == expected
    assert len(learned) == len(lessons) - 120


def test_a_cache_of_other_lessons_or_a_damaged_one_is_not_used(tmp_path):
    taught(flow(120), tmp_path).prepare("none")
    for lessons in (flow(50), flow(130, 7)):
        assert verdicts(taught(lessons, tmp_path)) == verdicts(taught(lessons))
    (tmp_path / "teams.npz").write_bytes(b"damaged")
    assert verdicts(taught(flow(120), tmp_path)) == verdicts(taught(flow(120)))


def test_an_import_that_is_sorted_by_team_does_not_favour_the_last():
    lessons = sorted(flow(300), key=lambda lesson: lesson.team)
    board, ranked_before = taught(lessons), taught(lessons)
    verdicts(ranked_before)
    board.settle()
    ranked_before.settle()
    assert verdicts(board) == verdicts(ranked_before)
    assert [each[0].id for each in verdicts(board) if each[0].score > 0.9] == list(TOPICS)


def test_an_import_is_learned_by_date_or_else_as_it_came():
    start = datetime(2020, 1, 1, tzinfo=UTC)
    dated = [Routed(mail(topic, n, date=start + timedelta(n)), topic) for n, (_, topic) in enumerate(flow(30))]
    assert as_if_live(sorted(dated, key=lambda lesson: lesson.team)) == dated
    assert as_if_live(flow(30)) == flow(30)


def test_the_end_of_a_long_mail_has_a_vote():
    board, opening = taught(flow(60)), f"{FILLER}. " * 45
    for topic, words in TOPICS.items():
        assert team(board, read_text(opening + f"{words}. " * 120)) == topic


def test_a_mail_is_parted_by_language():
    english = "I have still not received the parcel that you sent me more than three weeks ago."
    swedish = "Jag har fortfarande inte fått paketet som ni skickade till mig för tre veckor sedan."
    mixed = read_text(f"{english}\n\n{swedish}\n\n{english}")
    assert [part.text for part in parts(mixed, ["en", "sv"])] == [f"{english}\n\n{english}", swedish]
    assert parts(read_text(f"{english}\n\n{english}"), ["en", "sv"]) == []


def test_the_encoder_routes_other_words_for_the_same_thing(english):
    lessons = {"billing": "I was charged twice", "shipping": "The parcel never came", "accounts": "Forgot my password"}
    board = taught((read_text(text), name) for name, text in lessons.items())
    others = ["Double payment taken", "Package not delivered", "Cannot log in"]
    assert [team(board, read_text(text), model=ENGLISH) for text in others] == list(lessons)
