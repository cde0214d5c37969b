"""What a mail asks: several inquiries, requests left uncovered, courtesies, and priority."""

import pytest
from flows import TOPICS, earn

from replydesk import Answer, Desk, Example, Playbook, Reader, Settings, Template, Variant, demo, read_text

PAYMENT, ACCOUNT = "When do I get my money?", "How do I change my bank account?"
OTHER = "Which wine goes well with grilled fish?"


def mail(*paragraphs):
    return "\n\n".join(["Hello,", *paragraphs, "Kind regards,\nAnn Lee"])


@pytest.fixture(scope="module")
def agency(multilingual):
    desk = Desk(demo.SETTINGS)
    desk.learn(Reader().read(demo.PLAYBOOK))
    return desk


@pytest.mark.parametrize("between", [" ", "\n", "\n\n"])
def test_two_questions_get_two_answers(agency, between):
    decision = agency.decide(mail(f"{ACCOUNT}{between}{PAYMENT}"))
    assert [(each.text, each.answers) for each in decision.inquiries] == [
        (ACCOUNT, ["bank-account"]),
        (PAYMENT, ["payment-date"]),
    ]
    assert decision.answers == ["bank-account", "payment-date"]
    assert {each.id for each in decision.candidates[:2]} == set(decision.answers)
    assert decision.reply.index("bank account") < decision.reply.index("my money")


def test_in_swedish(agency):
    decision = agency.decide("Hej!\n\nHur många föräldradagar har jag kvar? Vilka öppettider har ni?\n\nMvh Bo")
    assert decision.answers == ["parental-days", "opening-hours"]


def test_context_and_trigger_are_one_inquiry(agency):
    context, trigger = "I applied for housing allowance in March.", "When will you decide? Can you help?"
    (inquiry,) = agency.decide(mail(f"{context} {trigger}")).inquiries
    assert (inquiry.text, inquiry.trigger, inquiry.answers) == (f"{context} {trigger}", trigger, ["housing-decision"])


def test_a_request_left_uncovered_is_a_draft_that_shows_which(agency):
    decision = agency.decide(mail(f"{PAYMENT} {OTHER}"))
    assert (decision.action, decision.answers) == ("draft", ["payment-date"])
    assert decision.reasons == [f"covered: no standard answer fits “{OTHER}”"]


def test_it_is_not_sent_by_proof_or_by_pattern(empty_desk):
    desk, asked = earn(empty_desk), f"Could you tell me about the {TOPICS['card']}?"
    variants = {"en": Variant(questions=["A brochure?"], text="Here.")}
    templates = [Template(required="[send :: brochure]")]
    by_pattern = Answer(sending="pattern", least_precision=0.9, variants=variants, templates=templates)
    desk.learn([Playbook(answers={"brochure": by_pattern})])
    for text in (asked, "Please send me a brochure."):
        alone, joined = desk.decide(mail(text)), desk.decide(mail(f"{text} {OTHER}"))
        assert alone.action == "send" or alone.audit
        assert (joined.action, joined.audit) == ("draft", False) and OTHER in joined.reasons[0]


def test_replies_to_several_inquiries_need_confirmations_of_their_own(empty_desk):
    decision = earn(empty_desk).decide(f"What about the {TOPICS['card']}? What about the {TOPICS['login']}?")
    assert decision.answers == ["card", "login"]
    assert "confirmed: answering several inquiries needs 3 more right verdicts" in decision.reasons


def test_a_template_may_span_sentences():
    template = Template(required="[apply # allowance]; [when # rest]")
    desk = Desk(Settings(encoder="none", languages=["en"]))
    desk.learn([Playbook(answers={"rest": Answer(templates=[template])})])
    decision = desk.decide("Did I apply for the allowance in time? When will the rest come?")
    assert [each.answers for each in decision.inquiries] == [["rest"]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Thanks!", "it asks nothing"),
        ("Hello,\n\nThank you very much.\n\nKind regards,\nAnn", "it asks nothing"),
        ("Tack så mycket!", "it asks nothing"),
        ("That did not help.", "it says that an earlier reply did not help"),
        (f"That did not help. {PAYMENT}", "it says that an earlier reply did not help"),
    ],
)
def test_thanks_and_rejections_get_no_standard_text_even_when_taught(desk, text, reason):
    desk.correct(text, "payment-date")
    decision = desk.decide(text)
    assert (decision.action, decision.answers, decision.reply) == ("route", [], None)
    assert decision.reasons == [f"inquiry: {reason}"]


def test_a_question_in_the_subject_is_an_inquiry(desk):
    assert desk.decide(read_text("Thanks!", subject=PAYMENT)).answers == ["payment-date"]


@pytest.mark.parametrize(
    ("text", "priority", "act"),
    [
        (f"Hello! {PAYMENT}", "normal", "greet"),
        (f"This is a reminder: I have still not heard from you. {PAYMENT}", "high", "remind"),
        (f"This is unacceptable. {PAYMENT}", "high", "complain"),
        (f"{PAYMENT} Otherwise my lawyer will write.", "high", "request"),
    ],
)
def test_priority(desk, text, priority, act):
    decision = desk.decide(text)
    assert decision.priority == priority and {act, "request"} <= set(decision.acts)


def test_acts_are_learned_from_examples(empty_desk):
    jokes = [Example(read_text(f"Knock knock, {who} is there."), acts=("joke",)) for who in ("Ann", "Bo", "a cow")]
    plain = [Example(read_text(f"The {what} is blue."), acts=()) for what in ("sky", "sea", "card")]
    empty_desk.learn(jokes + plain)
    assert [empty_desk.decide(text).acts for text in ("Knock knock, Cy is there.", "The car is blue.")] == [
        ["joke"],
        [],
    ]


FORM = "Could you send me the form?"


@pytest.fixture
def by_pattern():
    """Two answers that are sent without proof, on which any slip would show."""

    def answer(question, required, forbidden="", never=""):
        variants = {"en": Variant(questions=[question], text="Text.")}
        templates = [Template(required=required, forbidden=forbidden)]
        return Answer(sending="pattern", least_precision=0.9, never=never, variants=variants, templates=templates)

    form = answer("Please send me a form.", "[send :::: form]", "business", "[already # sent] cancel")
    desk = Desk(Settings(encoder="none", languages=["en", "sv"]))
    desk.learn([Playbook(answers={"form": form, "hours": answer("When are you open?", "[opening; hours]")})])
    return desk


def is_sendable(decision):
    return decision.action == "send" or decision.audit


@pytest.mark.parametrize(
    ("subject", "text"),
    [("", mail(FORM)), ("Form", FORM), ("Re: Hello", f"{FORM} Can you help?"), ("", f"{FORM} And your opening hours?")],
)
def test_plain_mail_is_sent_by_pattern(by_pattern, subject, text):
    assert is_sendable(by_pattern.decide(read_text(text, subject=subject)))


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Opening hours", "How do I close my account?"),
        ("Opening hours", "My card was stolen."),
        ("", f"{FORM} Could you also send me a new card?"),
        ("", f"{FORM} Block my card."),
        ("", f"{FORM} What does it cost?"),
        ("", "could you send me the form?how do i close my account?"),
        ("", "could you send me the form\nhow do i close my account"),
        ("", "Thanks for sending the form."),
        ("", "Thanks for the opening hours. How do I close my account?"),
        ("", "Your reply about the opening hours was useless."),
        ("", "Thank you very much for helping me with the opening hours!"),
        ("", "Thanks, I found your opening hours."),
        ("", f"{FORM} Where are you?"),
        ("", f"{FORM} Thanks in advance for cancelling my subscription."),
        ("", f"{FORM} I already did what you said."),
        ("Re: Letter from my lawyer", FORM),
        ("", f"{FORM} I have ALLREADY SENT one."),
        ("", f"{FORM} My Laywer will be in touch."),
        ("", f"{FORM} I have already... Sent one"),
        ("", f"{FORM} I have already, as\nI told you, sent one."),
        ("", f"What are your opening hours for business customers?\n\n{FORM}"),
    ],
)
def test_doubtful_mail_is_not(by_pattern, subject, text):
    assert not is_sendable(by_pattern.decide(read_text(text, subject=subject)))


def test_taught_acts_cannot_hide_a_request(by_pattern):
    other = "Please close my account."
    by_pattern.learn([Example(read_text(FORM), acts=("request",)), Example(read_text(other), acts=("closing",))])
    assert not is_sendable(by_pattern.decide(f"{FORM} {other}"))


def test_a_correction_holds_whatever_surrounds_the_sentence(by_pattern):
    asked = "Could you send me the form for closing my account?"
    by_pattern.correct(asked, "none")
    for message in (read_text(mail(asked), subject="Form"), asked.replace("?", " please?")):
        assert not is_sendable(by_pattern.decide(message))
