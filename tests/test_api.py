"""The REST API, as a program that holds a token sees it."""

import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from live import QUESTIONS, TEXTS, mail, make_office
from web import caller, secret_file, submit

from replydesk import DeskError, open_desk
from replydesk.live.erasure import Found, erase
from replydesk.live.outbox import send_due

ANSWER = {"sending": "earned", "variants": {"en": {"questions": ["Where can I park?"], "text": "Behind the house."}}}


def hooks(folder):
    """Nothing is posted to it here."""
    return [{"url": "http://127.0.0.1/unused", "secret": secret_file(folder), "events": ["reply"]}]


@pytest.fixture
def office(tmp_path):
    with make_office(tmp_path / "desk", webhooks=hooks(tmp_path)) as office:
        yield office


@pytest.fixture
def api(office):
    return caller(office)


def feedback(api, message, status=200, **body):
    response = api.post(f"/messages/{message['id']}/feedback", json=body)
    assert response.status_code == status, response.text
    return response.json()


def lessons(office):
    return [(each.answers, each.team) for each in office.desk.examples.values()]


def test_deciding_gives_the_librarys_decision_and_changes_nothing(api, office):
    raw, events = mail("Where is my invoice, Åsa?"), office.switches.last_event
    bodies = [{"text": QUESTIONS["hours"]}, {"mail": raw.decode()}, {"mail_base64": b64encode(raw).decode()}]
    expected = [json.loads(office.desk.decide(each).to_json()) for each in (QUESTIONS["hours"], raw, raw)]
    assert [api.post("/decide", json=each).json() for each in bodies] == expected
    assert api.post("/decide/batch", json={"messages": bodies}).json() == {"decisions": expected}
    assert (office.switches.last_event, office.client.items.count()) == (events, 0)


def test_a_submitted_message_is_answered_through_the_outbox(api):
    message = submit(api, id="ticket-7")
    assert (message["action"], message["state"], message["message_id"]) == ("send", "answering", "ticket-7")
    assert [(each["way"], each["state"]) for each in message["replies"]] == [("webhook", "waiting")]
    assert api.get(f"/messages/{message['id']}").json() == message


def test_no_field_calls_a_held_message_sendable(api, office):
    office.client.stop()
    message = submit(api)
    assert (message["action"], message["decision"]["action"], message["replies"]) == ("draft", "draft", [])
    assert "stop: sending is stopped" in message["reasons"]
    assert message["decision"]["reasons"] == message["reasons"]
    assert TEXTS["hours"] in message["draft"] and "automatic" not in message["draft"]


def test_an_address_typed_into_a_form_is_not_mailed(api):
    assert any("typed" in each for each in submit(api, medium="form", reply_by="mail")["reasons"])


def test_a_whole_mail_is_stored_once(api):
    body = {"mail": mail().decode()}
    first, again = api.post("/messages", json=body), api.post("/messages", json=body)
    assert (first.status_code, again.status_code, first.json()["action"]) == (201, 200, "send")
    assert again.json() == first.json()


def test_the_same_words_again_are_a_new_message(api):
    assert submit(api, "Any news?")["id"] != submit(api, "Any news?")["id"]


def test_a_key_stands_for_one_message(api, office):
    def post(text):
        return api.post("/messages", json={"text": text, "sender": "a@example.org"}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(post, [QUESTIONS["hours"]] * 8))
    assert sorted(each.status_code for each in responses) == [200] * 7 + [201]
    other = post("Something else")
    assert other.status_code == 422 and "Idempotency-Key" in other.json()["error"]
    assert (office.client.items.count(), office.client.replies.count()) == (1, 1)


def test_a_repeat_does_not_bring_back_an_erased_message(api, office):
    api.headers["Idempotency-Key"] = "k"
    message = submit(api)
    erase(office, Found(items={message["id"]: message["revision"]}))
    response = api.post("/messages", json={"text": QUESTIONS["hours"], "sender": "ann@example.org"})
    assert (response.status_code, office.client.items.count(), office.client.submissions.count()) == (410, 0, 0)


def test_a_message_is_kept_when_it_cannot_be_decided_on_yet(api, office, monkeypatch):
    def fail():
        raise DeskError("The encoder is missing.")

    monkeypatch.setattr(office.desk, "prepare", fail)
    response = api.post("/messages", json={"text": "Hello"})
    assert (response.status_code, response.json()["action"], office.client.items.get().state) == (202, None, "new")


def test_messages_are_filtered_and_paged(api, office):
    office.client.set_mode("assist")
    ids = [submit(api, QUESTIONS[each])["id"] for each in ("hours", "invoice", "hours", "hours")]
    feedback(api, {"id": ids[2]}, state="closed")

    def listed(**query):
        page = api.get("/messages", params=query).json()
        return [each["id"] for each in page["messages"]], page["next"]

    assert listed(limit=2) == (ids[:2], ids[1])
    assert listed(limit=2, cursor=ids[1]) == (ids[2:], None)
    assert listed(team="service", state="open") == ([ids[0], ids[3]], None)
    assert listed(audit="due") == ([], None)


def test_a_correction_teaches_and_withdraws_the_automatic_reply(api, office):
    message = feedback(api, submit(api), answers=["invoice"], team="billing", state="waiting")
    assert (message["state"], message["action"], message["replies"][0]["state"]) == ("waiting", "draft", "cancelled")
    assert lessons(office) == [(("invoice",), "billing")]


def test_feedback_takes_effect_whole_or_not_at_all(api, office):
    message = submit(api)
    assert "no team" in feedback(api, message, 422, answers=["invoice"], team="nobody")["error"]
    assert (api.get(f"/messages/{message['id']}").json(), lessons(office)) == (message, [])


def test_a_verdict_settles_an_audit(api, office):
    feedback(api, submit(api, QUESTIONS["invoice"], sender="bo@example.org"), 409, verdict="right")
    office.desk._promise._draw = lambda key: 0.0
    message = submit(api)
    assert [each["id"] for each in api.get("/messages?audit=due").json()["messages"]] == [message["id"]]
    assert feedback(api, message, verdict="wrong", answers=["password"])["audit"] == "wrong"
    assert (office.desk.standing().wrong, lessons(office)) == (1, [(("password",), None)])


def test_a_persons_reply_goes_out_once(api):
    message = submit(api)
    replies = feedback(api, message, reply="We never close.", author="Kim")["replies"]
    assert [(each["author"], each["state"]) for each in replies] == [("", "cancelled"), ("Kim", "waiting")]
    feedback(api, message, 409, reply="We never close.")


def test_a_reply_sent_elsewhere_closes_and_teaches(api, office):
    message = submit(api)
    for _ in range(2):
        message = feedback(api, message, sent=f"Hello Ann,\n\n{TEXTS['invoice']}\n\nKim", team="billing")
    assert (message["state"], [each["state"] for each in message["replies"]]) == ("closed", ["cancelled", "sent"])
    assert lessons(office) == [(("invoice",), "billing")]
    assert submit(api, QUESTIONS["password"], in_reply_to=message["message_id"])["action"] == "draft"


def test_the_desk_does_not_learn_from_an_echo_of_its_own_reply(api, office):
    class Courier:
        def send(self, reply):
            self.text = reply.text

    message, courier = submit(api), Courier()
    send_due(office, {"webhook": courier})
    feedback(api, message, sent=f"{courier.text}\n\nTicket 7")
    assert lessons(office) == []


def test_answers_are_added_changed_and_removed(api, office):
    assert [api.put("/answers/visit/parking", json=ANSWER).status_code for _ in range(2)] == [201, 200]
    assert api.get("/answers/visit/parking").json()["variants"]["en"]["text"] == "Behind the house."
    assert api.post("/decide", json={"text": "Where can I park?"}).json()["candidates"][0]["id"] == "visit/parking"
    assert [api.delete("/answers/visit/parking").status_code for _ in range(2)] == [204, 404]
    assert set(api.get("/answers").json()["answers"]) == set(QUESTIONS)


@pytest.mark.parametrize("wording_only", [True, False])
def test_only_a_change_of_wording_keeps_the_confirmations(api, office, wording_only):
    api.put("/answers/parking", json=ANSWER)
    before, reworded = office.desk._knowledge.revision("parking"), json.dumps(ANSWER).replace("house", "building")
    api.put("/answers/parking", json=json.loads(reworded), params={"wording_only": wording_only})
    assert (office.desk._knowledge.revision("parking") == before) == wording_only


def test_a_token_cannot_have_a_text_sent_without_proof(api, office):
    hours, before = api.get("/answers/hours").json(), office.desk.playbook
    assert api.put("/answers/hours", json=hours).status_code == 200
    assert api.put("/answers/copy", json=hours).status_code == 403
    assert api.put("/answers/hours", json=hours | {"variants": ANSWER["variants"]}).status_code == 403
    assert office.desk.playbook == before


def test_patterns_may_use_the_concepts_that_another_process_has_added(api, office):
    answer = ANSWER | {"templates": [{"required": "$car; park"}]}
    assert "car" in api.put("/answers/parking", json=answer).json()["error"]
    with open_desk(office.folder) as other:
        other.set_playbook(other.playbook.changed(concepts={"car": "car $van", "van": "van lorry"}))
    assert api.put("/answers/parking", json=answer).status_code == 201


def test_teams_are_added_renamed_and_removed(api):
    api.post("/teams", json={"id": "legal"})
    api.patch("/teams/billing", json={"id": "money"})
    teams = api.delete("/teams/accounts").json()["teams"]
    assert [(each["id"], each["formerly"]) for each in teams] == [
        ("legal", []),
        ("money", ["billing"]),
        ("service", []),
    ]
    assert api.get("/teams").json()["teams"] == teams
