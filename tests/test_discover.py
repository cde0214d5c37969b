"""From stored mail to proposals, and what people do with them."""

import mailbox
import random
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from browsing import assert_accessible
from live import QUESTIONS, eventually, let_pass, mail, make_office

from replydesk import DeskError, Example, Settings, create_desk
from replydesk.demo.history import ADDRESS, exchange
from replydesk.live.arrivals import take_mail
from replydesk.live.discovery import material, reserve, review
from replydesk.live.discovery.exchanges import exchanges_of
from replydesk.live.discovery.lineage import store_groups
from replydesk.live.discovery.proposals import proposal_of, proposals_of
from replydesk.live.discovery.search import ask_for_search, search, search_when_due
from replydesk.live.erasure import erase
from replydesk.live.feedback import ConflictError
from replydesk.live.office import open_office
from replydesk.live.persons import find_person
from replydesk.live.sent import take_sent
from replydesk.live.triage import decide_new
from replydesk.mail import read_mail
from replydesk.store.models import Discovery, User

MARKER = "Quetzalcoatl"
EDITOR = User(login="eve", role="editor")
TOPICS = {
    "parcel": ("my parcel delivery arrive", "Parcels are delivered within three working days of the order."),
    "refund": ("the refund money be paid back", "Refunds reach your bank two weeks after we have got the goods."),
    "voucher": ("a gift voucher code expire", "Gift vouchers are valid for a whole year in all of our shops."),
}
PHONE = "Ring Ms Oyelaran on 070-555 01 99 about case 88231907."


def mails(topic, count, start=0):
    rng, (subject, answer), first = random.Random(start), TOPICS[topic], 1000 * list(TOPICS).index(topic) + start
    rng.choice = min  # The same name and subject, so that the groups are beyond doubt.
    for number in range(first, first + count):
        yield from exchange(number, f"When will {subject}?", answer, rng)


def take(office, topic, count, start=0):
    office.desk.learn(Example(read_mail(each.as_bytes())) for each in mails(topic, count, start))


def run_search(office):
    ask_for_search(office)
    list(search(office))
    return proposals_of(office)


def about(office, topic, state="open"):
    (found,) = (each for each in proposals_of(office, state) if topic in each.offer.title)
    return found


def with_text(office, seen, text):
    variants = {"en": seen.offer.variants["en"].model_copy(update={"text": text})}
    return review.checked(office, seen, seen.offer.changed(variants=variants))


@pytest.fixture
def office(tmp_path):
    create_desk(tmp_path / "desk", settings=Settings(encoder="none")).close()
    with open_office(tmp_path / "desk") as office:
        take(office, "parcel", 24), take(office, "refund", 12)
        yield office


@pytest.fixture
def live(tmp_path, monkeypatch):
    monkeypatch.setattr(reserve, "SHARE", 0)
    with make_office(tmp_path / "live", "shadow") as office:
        yield office


def test_each_first_inquiry_is_gathered_once_with_its_reply(live):
    def answer(id_, text):
        content = mail(text, "support@desk.example", To="ann@example.org", In_Reply_To=id_, Subject="Re: Hi")
        take_sent(live, content, datetime.now(UTC))

    old, both = mail("Do you sell stamps?", Message_ID="<old@x>"), mail("Do you sell ink?", Message_ID="<both@x>")
    live.desk.learn([Example(read_mail(old)), Example(read_mail(both))])
    for content in (both, mail("Do you sell pens?", Message_ID="<new@x>"), mail("And red?", In_Reply_To="<new@x>")):
        take_mail(live, content, "smtp")
    decide_new(live, most=10)
    answer("<old@x>", "Only in books of ten."), answer("<new@x>", "Blue ones."), answer("<new@x>", "Red too.")
    assert sorted((each.message.text, each.reply) for each in exchanges_of(live)) == [
        ("Do you sell ink?", ""),
        ("Do you sell pens?", "Blue ones."),
        ("Do you sell stamps?", "Only in books of ten."),
    ]


def test_proposals_are_ranked_and_change_nothing(office):
    before = office.desk.journal.position()
    first, second = run_search(office)
    assert (first.size, second.size) == (24, 12) and first.offer.texts == [TOPICS["parcel"][1]]
    assert 3 < first.per_month < 6 and not first.is_new
    assert office.desk.journal.position() == before


def test_an_accepted_proposals_templates_leave_unrelated_mail_alone(office):
    run_search(office)
    seen = about(office, "refund")
    review.accept(office, EDITOR, seen)
    rules = office.desk.rules
    assert seen.offer.name in rules.accepting(rules.scan("When will the refund money be paid back?"))
    for text in ("Please call me back", "When will you be back?", "Is it worth the money?", "Have I paid?"):
        assert not rules.accepting(rules.scan(text)), text


def test_what_is_covered_or_reserved_is_left_out(live, monkeypatch):
    live.desk.learn([Example(read_mail(mail(QUESTIONS["hours"], f"c{n}@example.org"))) for n in range(9)])
    take(live, "parcel", 24), take(live, "refund", 24)
    assert [each.size for each in run_search(live)] == [24, 24] and Discovery.of(live.client).covered == 9
    monkeypatch.setattr(reserve, "SHARE", 0.2), monkeypatch.setattr(reserve, "RECENT", timedelta(days=99_999))
    run_search(live)
    reserved = {key for key, each in live.desk.examples.items() if reserve.is_reserved(live, each.message)}
    assert reserved and all(reserved.isdisjoint(each.members) for each in live.client.proposals.all())


def test_accepting_makes_a_draft_answer_and_spares_labels(office):
    run_search(office)
    seen, desk = about(office, "parcel"), office.desk
    first, second = office.client.proposals.get(id=seen.number).members[:2]
    desk.correct(desk.examples[first].message, "other"), desk.correct(desk.examples[second].message, "none")
    with pytest.raises(DeskError, match="There is or was an answer other"):
        review.accept(office, EDITOR, seen._replace(offer=seen.offer.changed(name="other")))
    assert review.accept(office, EDITOR, seen) == seen.core - 2
    assert desk.playbook.answers[seen.offer.name].sending == "draft"
    assert (desk.examples[first].answers, desk.examples[second].answers) == (("other",), ())
    assert desk.decide("When will my parcel delivery arrive?").answers == [seen.offer.name]
    with pytest.raises(ConflictError):
        review.accept(office, EDITOR, seen)
    run_search(office)
    assert Discovery.of(office.client).covered == 24, "the only answer does not cover other questions"


def test_more_mail_of_an_accepted_question_is_covered(office):
    run_search(office)
    review.accept(office, EDITOR, about(office, "parcel"))
    take(office, "parcel", 40, 100), take(office, "voucher", 18)
    assert [each.size for each in run_search(office)] == [18, 12]


def test_a_later_search_keeps_decisions_and_reports_what_is_new(office):
    run_search(office)
    parcel = about(office, "parcel")
    review.edit(office, parcel, with_text(office, parcel, "It takes three days."))
    review.reject(office, about(office, "refund"))
    take(office, "parcel", 6, 100), take(office, "refund", 30, 100), take(office, "voucher", 12)
    kept, new = run_search(office)
    assert (kept.number, kept.size, kept.offer.texts) == (parcel.number, 30, ["It takes three days."])
    assert "voucher" in new.offer.title and (kept.is_new, new.is_new) == (False, True)
    assert about(office, "refund", "rejected").size == 42


def test_a_small_rejection_does_not_swallow_an_open_proposal(office):
    large, small = list("abcdefgh"), list("xyz")
    store_groups(office.client, [(large, 4), (small, 2)], False)
    office.client.proposals.filter(size=3).update(state="rejected")
    store_groups(office.client, [([*small, *large, "new"], 6)], True)
    found = office.client.proposals.order_by("id").values_list("id", "state", "members", "core")
    assert list(found) == [(1, "open", [*large, "new"], 3), (2, "rejected", small, 2)]


def test_a_search_that_was_broken_off_goes_on(office, monkeypatch):
    ask_for_search(office)
    with closing(search(office)) as steps:
        while not proposals_of(office):
            next(steps)
        with pytest.raises(DeskError, match="being searched already"):
            next(search(office))
    (finished,) = proposals_of(office)
    list(search_when_due(office))
    assert proposals_of(office)[0] == finished and len(proposals_of(office)) == 2
    assert not Discovery.of(office.client).is_due


def test_a_running_desk_searches_weekly_and_can_teach_live_mail(live):
    for each in (*mails("parcel", 12), *mails("refund", 12)):
        if each["From"] != ADDRESS:
            take_mail(live, each.as_bytes(), "smtp")
    decide_new(live, most=99)
    list(search_when_due(live))
    assert proposals_of(live) == []
    let_pass(live, days=8)
    list(search_when_due(live))
    seen, ended = about(live, "parcel"), Discovery.of(live.client).ended
    assert review.accept(live, EDITOR, seen) == seen.core == len(live.desk.examples)
    list(search_when_due(live))
    assert Discovery.of(live.client).ended == ended


def test_a_failed_search_says_why_and_is_not_repeated(office, monkeypatch):
    monkeypatch.setattr(material, "propose", lambda *_: 1 / 0)
    ask_for_search(office)
    with pytest.raises(ZeroDivisionError):
        list(search_when_due(office))
    assert list(search_when_due(office)) == [] and "went wrong" in Discovery.of(office.client).problem


@pytest.mark.parametrize("side", ["question", "reply"])
def test_an_erasure_leaves_nothing_in_proposals_or_caches(office, side):
    question, answer = "When will my parcel delivery arrive?", TOPICS["parcel"][1]
    texts = (f"{question} {MARKER}", answer) if side == "question" else (question, f"{answer} Ask {MARKER}.")
    office.desk.learn(Example(read_mail(each.as_bytes())) for each in exchange(500, *texts, random.Random(0)))
    run_search(office)
    for topic, text in (("parcel", f"Ask {MARKER}."), ("refund", "It takes two weeks.")):
        review.edit(office, about(office, topic), with_text(office, about(office, topic), text))
    stale, number = material.Material(office), about(office, "parcel").number
    erase(office, find_person(office, MARKER))
    files = [each for each in office.folder.rglob("*") if each.is_file()]
    assert [each for each in files if MARKER.lower().encode() in each.read_bytes().lower()] == []
    with pytest.raises(ConflictError), stale.storing():
        pass
    list(search_when_due(office))
    assert proposal_of(office, number).offer.texts == [answer]
    assert about(office, "refund").offer.texts == ["It takes two weeks."]


def test_a_terminal_is_enough(run):
    with closing(mailbox.mbox("old.mbox")) as box:
        for each in (*mails("parcel", 24), *mails("refund", 18), *mails("voucher", 12)):
            box.add(each)
    run("init", "d", "--encoder", "none")
    assert "replydesk import" in run("discover", "d").out
    run("import", "d", "old.mbox")

    def discover(*options, **more):
        return run("discover", "d", *options, **more)

    def sizes(*options):
        return {each["number"]: each["size"] for each in discover(*options, "--json").lines[0]["proposals"]}

    assert "54 with a reply" in discover("--address", ADDRESS).out
    assert TOPICS["parcel"][1] in discover("--show", 1).out
    assert sizes("--merge", "3=2") == {2: 30, 1: 24}
    assert sizes("--split", 2) == sizes() == {1: 24, 4: 18, 5: 12}
    assert "88231907" in discover("--accept", 1, "--text", PHONE, fails=True).err
    assert "as parcels" in discover("--accept", 1, "--text", PHONE, "--name", "parcels", "--confirm").out
    assert sizes("--reject", 4) == {5: 12} and sizes("--reopen", 4) == {4: 18, 5: 12}
    assert sizes("--merge", "5=parcels") == {4: 18}
    for wrong in ("--show 1", "--merge 4=4", "--merge 4=nothing", "--merge 4", "--name x", "--address x", "--reopen 4"):
        assert discover(*wrong.split(), fails=True).err.count("\n") == 1


def test_an_editor_reviews_by_keyboard(site, visit):
    page = visit(site, "editor", "/discover")
    page.get_by_text("First, give the desk some mail").wait_for()
    take(site.office, "parcel", 24), take(site.office, "refund", 18), take(site.office, "voucher", 12)
    page.reload()
    page.get_by_role("button", name="Search the mail").click()
    page.get_by_text("The last search").wait_for()
    assert_accessible(page)

    def press(key, expected):
        page.wait_for_load_state()
        page.wait_for_timeout(800 if key == "a" else 0)  # Before that, it is taken for a double stroke.
        page.keyboard.press(key)
        page.get_by_text(expected).wait_for()

    press("j", "1 of 3")
    page.get_by_label("Text", exact=True).fill(PHONE)
    page.get_by_label("Name").fill("parcels")
    with page.expect_event("dialog") as warning:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Next").click(no_wait_after=True)
    assert warning.value.type == "beforeunload"
    page.get_by_label("Name").focus()
    press("Control+Enter", "These may belong to one customer")
    assert_accessible(page)
    press("a", "may be one customer's")
    assert "parcels" not in site.office.desk.playbook.answers
    for box in page.locator("[name=confirmed]").all():
        box.check()
    press("a", "Accepted proposal 1")
    assert site.office.desk.playbook.answers["parcels"].variants["en"].text == PHONE
    press("r", "Rejected proposal 2")
    press("z", "Reopened proposal 2")
    press("m", "It asks the same as")
    page.get_by_label("It asks the same as").select_option("proposal:3")
    press("Control+Enter", "Merged proposal 2")
    page.on("dialog", lambda dialog: dialog.accept())
    press("x", "Split proposal 3")
    assert [each.size for each in proposals_of(site.office)] == [18, 12]


def test_stale_and_senseless_forms_change_nothing(site):
    take(site.office, "parcel", 12), take(site.office, "refund", 12)
    client = site.client("editor")
    client.post("/discover/search")
    eventually(lambda: Discovery.of(site.office.client).ended)
    before = proposals_of(site.office)
    assert client.post("/discover/search", data={"addresses": "nobody"}).status_code == 422
    for action, revision in product(("accept", "merge", "split", "reject"), ("", "0", "9" * 30)):
        form = {"revision": revision, "name": "x", "into": "answer:hours"}
        assert client.post(f"/discover/proposals/1/{action}", data=form).status_code in (409, 422)
    for form in ({"name": "none"}, {"name": ""}, {"name": "hours"}):
        form["revision"] = proposal_of(site.office, 1).revision
        assert client.post("/discover/proposals/1/accept", data=form).status_code == 422
    assert client.get(f"/discover/proposals/{'9' * 30}").status_code == 404
    assert site.client("stranger").get("/discover/proposals/1").status_code == 404
    assert proposals_of(site.office) == before
