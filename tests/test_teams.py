"""A desk's teams: learned, named by answers, forced by patterns, and changed while it runs."""

import random
from pathlib import Path

import pytest
from flows import TOPICS, text_about

from replydesk import Answer, Desk, DeskError, Example, Playbook, Settings, Team, Variant, open_desk, read_text
from replydesk.evaluate.metrics import evaluate

CARD, LOGIN, REFUND = (f"please {TOPICS[topic]}" for topic in ("card", "login", "refund"))


def routed(count=120):
    rng = random.Random(0)
    return [Example(read_text(text_about(topic, rng)), team=topic) for topic in rng.choices(list(TOPICS), k=count)]


@pytest.fixture
def desk(empty_desk):
    empty_desk.learn(routed())
    return empty_desk


def test_teams_are_learned_and_doubt_is_marked(desk):
    sure, unsure = desk.decide(CARD), desk.decide("What a lovely day")
    assert (sure.team, sure.needs_sorting, sure.action) == ("card", False, "route")
    assert unsure.needs_sorting and {each.id for each in unsure.teams} == set(TOPICS)
    assert sum(each.score for each in sure.teams) <= 1.0001


def test_the_threshold_is_a_setting():
    desk = Desk(Settings(encoder="none", sorting_threshold=0))
    desk.learn(routed())
    assert not desk.decide("What a lovely day").needs_sorting


def test_a_late_correction_counts_at_once(desk):
    first = routed()[0].message
    desk.correct(first, team="fraud")
    assert desk.decide(first).team == "fraud"
    assert desk.teams["fraud"] == 1 and sum(desk.teams.values()) == 120


def test_an_answer_names_its_team_and_a_pattern_forces_one(desk):
    hours = Answer(team="service", variants={"en": Variant(questions=["What are your opening hours?"], text="8 to 16")})
    desk.learn([Playbook(answers={"hours": hours}, teams={"press": Team(patterns=["journalist"])})])
    texts = ["What are your opening hours?", "What are your opening hours? We are journalists.", CARD]
    assert [desk.decide(text).team for text in texts] == ["service", "press", "card"]


def test_teams_are_renamed_merged_removed_and_brought_back(desk):
    def teams():
        return [desk.decide(text).team for text in (CARD, LOGIN, REFUND)]

    desk.change_teams(add=["press"], rename={"card": "cards"})
    assert teams() == ["cards", "login", "refund"] and desk.teams["press"] == 0
    desk.change_teams(rename={"cards": "accounts", "login": "accounts"}, remove=["refund"])
    assert teams()[:2] == ["accounts", "accounts"] and set(desk.teams) == {"accounts", "delivery", "press"}
    assert "refund" not in [each.id for each in desk.decide(REFUND).teams]
    desk.change_teams(add=["card"])
    desk.correct("Money back, please", team="refund")
    assert teams() == ["card", "accounts", "refund"]


def test_a_removal_or_merge_is_undone_with_its_examples_and_patterns(desk):
    desk.learn([Playbook(teams={"press": Team(patterns=["journalist"])})])
    desk.change_teams(rename={"card": "cards", "press": "login"})
    desk.change_teams(remove="cards")
    desk.learn([Playbook(teams={"login": Team(patterns=["hacker"])})])
    assert desk.decide("I am a journalist").team == "login"
    desk.change_teams(add=["cards", "press"])
    assert [desk.decide(text).team for text in (CARD, "I am a journalist")] == ["cards", "press"]
    assert evaluate(desk, routed()).teams.accuracy == 1
    with pytest.raises(DeskError, match="one at a time"):
        desk.change_teams(rename={"cards": "login", "login": "cards"})


def test_an_unknown_team_changes_nothing(desk):
    with pytest.raises(DeskError, match='no team "cart", only card, '):
        desk.change_teams(add=["press"], remove=["cart"])
    assert "press" not in desk.teams


def test_the_command_and_other_processes_and_clients(run, table):
    rows = [(each.message.text, each.team) for each in routed()]
    run("init", "desk", "--encoder", "none")
    run("init", "desk", "--encoder", "none", "--client", "other")
    run("import", "desk", table("routed.csv", ("text", "team"), *rows))
    with open_desk("desk") as running:
        (listed,) = run("teams", "desk", "--rename", "card=cards", "--remove", "login", "--json").lines
        assert running.decide(CARD).team == "cards"
    assert [(each["id"], each["formerly"]) for each in listed] == [
        ("cards", ["card"]),
        ("delivery", []),
        ("refund", []),
    ]
    assert run("answer", "desk", "--client", "other", "--text", CARD, "--json").lines[0]["team"] is None
    run("export", "desk", "out")
    run("import", "desk", "out", "--client", "other")
    assert run("teams", "desk", "--client", "other", "--json").lines == [listed]
    assert ".html" in run("evaluate", "desk", "routed.csv", "--report", "routed.csv", fails=True).err
    assert "OLD=NEW" in run("teams", "desk", "--rename", "cards", fails=True).err


def test_folders_serve_as_teams(run):
    files = {
        "plain/Cards/1.eml": "Cards",
        "plain/Cards/Lost/2.eml": "Cards/Lost",
        "plain/3.eml": None,
        "plain/Inbox/Loans.mbox": "Loans",
        "plain/Trash/Old/4.eml": None,
        "plain/Money.sbd/Refunds": "Money/Refunds",
        "maildir/cur/5": None,
        "maildir/.Accounts.New/cur/6": "Accounts/New",
        "maildir/.Sent/cur/7": None,
        "Press.mbox": "Press",
    }
    for name in files:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        envelope = "" if name[-1].isdigit() or name.endswith(".eml") else "From ann Mon Jan  4 09:15:00 2027\n"
        Path(name).write_text(f"{envelope}From: ann@example.org\nTo: us@example.org\nSubject: Hi\n\n{name}\n")
    run("init", "desk", "--encoder", "none")
    run("import", "desk", "plain", "maildir", "Press.mbox", "--folders-as-teams")
    with open_desk("desk") as desk:
        assert {each.message.text: each.team for each in desk.examples.values()} == files


@pytest.mark.parametrize("method", ["svm", "paragraph-vectors"])
def test_a_papers_method_can_be_chosen_for_a_desk(run, table, method):
    rows = [(each.message.text, each.team, each.team) for each in routed(300)]
    run("init", "desk", "--encoder", "none")
    assert "learner" not in Path("desk/settings.toml").read_text()
    Path("desk/settings.toml").write_text(f'encoder = "none"\nlearner = "{method}"\n[baseline]\nstemming = "rules"')
    run("import", "desk", table("routed.csv", ("text", "team", "label"), *rows))
    (decision,) = run("answer", "desk", "--text", CARD, "--json").lines
    assert (decision["team"], decision["answers"], decision["candidates"][0]["evidence"]) == ("card", ["card"], [])
    Path("desk/settings.toml").write_text('learner = "magic"')
    assert "one of svm" in run("answer", "desk", "--text", CARD, fails=True).err


def test_pretrained_vectors_are_used(run, table):
    rows = [(each.message.text, each.team) for each in routed(300)]
    assert "en: 300 texts" in run("pretrain", "vectors", table("routed.csv", ("text", "team"), *rows)).out
    run("init", "desk", "--encoder", "none")
    Path("desk/settings.toml").write_text(
        'encoder = "none"\nlearner = "paragraph-vectors"\nbaseline.vectors = "../vectors"'
    )
    run("import", "desk", "routed.csv")
    assert run("answer", "desk", "--text", CARD, "--json").lines[0]["team"] == "card"
