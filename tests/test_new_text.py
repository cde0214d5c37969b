"""What is left of a body once history, signatures and disclaimers are gone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replydesk import read_text

NEW, OLD = "Thanks, but where is my new card?", "How do I close my account?"
ANN = "Ann Berg <ann@example.org>"

ATTRIBUTIONS = [
    f"On Mon, 4 Jan 2027 at 09:15, {ANN} wrote:",
    "On Mon, Jan 4, 2027 at 9:15 AM, Ann Berg <\nann@example.org> wrote:",
    "On Mon, Jan 4, 2027 at 9:15 AM, Ann Berg <ann@example.org\n> wrote:",
    f"Den mån 4 jan. 2027 kl 09:15 skrev {ANN}:",
    f"Op 4 jan. 2027 om 09:15 heeft {ANN} het volgende geschreven:",
    f"Am 04.01.2027 um 09:15 schrieb {ANN}:",
    f"pon, 4. sij 2027. u 09:15 {ANN} napisao je:",
    f"Den 4. jan. 2027 kl. 09.15 skrev {ANN}:",
    f"Le lun. 4 janv. 2027 à 09:15, {ANN} a écrit\xa0:",
    f"El lun, 4 ene 2027 a las 9:15, {ANN} escribió:",
    f"2027-01-04 09:15 GMT+01:00 {ANN}:",
]
LABELS = [
    "From Sent To Subject",
    "Från Skickat Till Ämne",
    "Van Verzonden Aan Onderwerp",
    "Von Gesendet An Betreff",
    "Šalje Poslano Prima Predmet",
    "Fra Sendt Til Emne",
    "De\xa0 Envoyé\xa0 À\xa0 Objet\xa0",
    "De Enviado Para Asunto",
]
HEADERS = [
    *("{}: Ann Berg\n{}: 4 January 2027 09:15\n{}: Help\n{}: Account".format(*each.split(" ")) for each in LABELS),
    "________________________________\n*From:* Ann\n*Sent:* Monday 09:15\n*To:* Help\n*Subject:* Account",
    "-----Original Message-----",
    "-----Ursprüngliche Nachricht-----",
    "Ann Berg\n01/04/2027 09:15 AM\nTo: Help/HQ@Agency, Others/HQ@Agency,\nMore/HQ@Agency\ncc:\nSubject: Account",
    f"{ANN} on 01/04/2027 09:15:00 AM\nTo: Help\ncc:\nSubject: Account",
    f">>> {ANN} 01/04/27 09:15AM >>>",
]


@pytest.mark.parametrize("marked", [f"> {OLD}\n>\n>> Older", OLD])
@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
def test_history_under_an_attribution(attribution, marked):
    assert read_text(f"{NEW}\n\n{attribution}\n\n{marked}").text == NEW


@pytest.mark.parametrize("header", HEADERS)
def test_history_under_a_header(header):
    message = read_text(f"{NEW}\r\n\r\n{header}\n\n{OLD}", subject="Re: Account")
    assert (message.text, message.content, message.forwarded) == (NEW, NEW, "")


def test_inline_replies_keep_their_own_lines():
    body = f"Ann wrote:\n> Which card is it?\nthe blue one\n> And when did you order it, and where did you want it sent?\n\n{NEW}"
    assert read_text(body).text == f"the blue one\n\n{NEW}"


@pytest.mark.parametrize("introduction", [f"-----Original Message-----\n{HEADERS[0]}\n", f"{ATTRIBUTIONS[0]}\n"])
def test_a_reply_under_marked_history_is_kept(introduction):
    assert read_text(f"Hello\n\n{introduction}\n> {OLD}\n\n{NEW}").text == f"Hello\n\n{NEW}"


def test_a_year_in_the_senders_last_line_does_not_make_it_an_attribution():
    assert (
        read_text("Cancel it from January 2027\nOn Monday, Support wrote:\n> Old").text == "Cancel it from January 2027"
    )


def test_the_wrapped_end_of_a_marked_line_is_history():
    body = f"{NEW}\n\n> I would like to know how I can close the account that I opened at your\nbranch\n> last year."
    assert read_text(body).text == NEW


def test_hard_wrapped_lines_are_joined_and_lists_are_not():
    start = "I ordered a new card at your branch on the fourth of January and"
    assert read_text(f"{start}\nit has not come.\n- one\n- two").text == f"{start} it has not come.\n- one\n- two"


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nAnn, who likes cats and long walks.",
        "Kind regards,\nAnn Berg\nHead of Sales\n+1 202 555 0100",
        "Med vänliga hälsningar\n\nAnn Berg\nStorgatan 1\n070-174 06 05",
        "Met vriendelijke groet,\nAnn\nann@example.org",
        "Mit freundlichen Grüßen / Best regards\nAnn Berg\nwww.example.org",
        "S poštovanjem,\nAnn Berg\nTel: 01 234 5678",
        "Med venlig hilsen\nAnn Berg\nTlf. 12 34 56 78",
        "Cordialement,\nAnn Berg\n01 99 00 12 34",
        "Un saludo,\nAnn Berg\nann@example.org",
        "Best regards, Ann\n+1 202 555 0100",
        "Sent from my iPhone",
        "Skickat från min iPhone",
        "Von meinem Samsung Galaxy Smartphone gesendet.",
        "Get Outlook for iOS<https://outlook.example/ios>",
        "This email and any files are confidential. If you are not the intended recipient, please notify the sender.",
        "Detta meddelande kan innehålla konfidentiell information. Har du fått det av misstag ska du meddela avsändaren.",
        "Dit bericht is vertrouwelijk en uitsluitend bestemd voor de geadresseerde. Gebruik door anderen is niet toegestaan.",
        "Diese E-Mail enthält vertrauliche Angaben. Falls Sie sie irrtümlich erhalten haben, informieren Sie den Absender.",
        "Ova poruka sadrži povjerljive podatke. Ako ste je primili greškom, obavijestite pošiljatelja i obrišite je.",
        "Denne mail kan indeholde fortrolige oplysninger. Har du modtaget den ved en fejl, bedes du slette den.",
        "Ce message est confidentiel. Si vous l'avez reçu par erreur, merci de le détruire et d'en avertir l'expéditeur.",
        "Este mensaje es confidencial. Si lo ha recibido por error, le rogamos que lo elimine de inmediato.",
    ],
)
def test_signatures_and_disclaimers(ending):
    assert read_text(f"{NEW}\n\n{ending}").text == NEW


def test_the_senders_lines_stay_when_a_disclaimer_follows_without_a_gap():
    disclaimer = "This email is confidential. If you are not the intended recipient,\nplease notify the sender."
    assert (
        read_text(f"Hello\n\nClose the savings account now.\n{disclaimer}").text
        == "Hello\n\nClose the savings account now."
    )


def test_a_gateway_banner_goes_and_a_postscript_stays():
    banner = "CAUTION: This email originated from outside the organisation. Do not click links."
    body = f"{banner}\n\n{NEW}\n\nRegards,\nAnn\n+1 202 555 0100\n\nPS. I have also moved."
    assert read_text(body).text == f"{NEW}\n\nPS. I have also moved."


@pytest.mark.parametrize(
    "text",
    [
        "I need to rebook.\nFrom: Stockholm\nTo: Oslo\nDate: 4 January 2027 09:15\nIs that possible?",
        "From: ann@example.org\nSubject: Card\nMessage: Where is it?",
        "On 4 January 2027 your colleague wrote:\nWe will send it soon.\nBut nothing has come.",
        "I have waited\n>5 days now.",
        "Hello\nThanks,\nPlease call me on 202 555 0100 about the fee.",
        "Hello\n--\nWhere is my card?",
        "Hello\n\nI received this message in error and I am not the intended recipient. It looks confidential.",
        "Hello\n\nSent from my old address, the letter never reached you.",
        "Hallo\nVon meinem Konto wurde die Telefonrechnung doppelt abgebucht.",
        "Hallo\nVon meinem iPhone kann ich mich nicht einloggen.",
        "Hello\nSent with Royal Mail",
        "Hello,\nI log in as ann@example.org and the site writes:\nInvalid login\nHow do I reset it?",
        "Hello,\nOn 3 May 2026 at 10:15 your colleague wrote:\nWe will send it.\nNothing has come.",
        "Bonjour,\n\nLes informations confidentielles ont été envoyées par erreur à un autre client. Fermez le compte.\n\nAnne",
        "Hello,\nThank you!\nOrder 12345678 arrived broken\nAnn",
        "The parcel came this morning at last.\nThank you!\nOrder 12345678 arrived broken\nAnn",
        "| a | b |\n| 1 | 2 |",
    ],
)
def test_the_senders_own_text_stays(text):
    assert read_text(text).text == text


@pytest.mark.parametrize(
    ("subject", "history"),
    [
        (
            "Look",
            f"---------- Forwarded message ---------\nFrom: {ANN}\nDate: 4 Jan 09:15\nSubject: Account\nTo: Bo\n\n{OLD}",
        ),
        ("Look", f"> Vidarebefordrat mejl:\n>\n> Från: {ANN}\n> Ämne: Konto\n>\n> {OLD}"),
        ("WG: Konto", f"{HEADERS[3]}\n\n{OLD}\n\n{HEADERS[0]}\n\nOlder still"),
        ("From the website", f"From: {ANN}\nTo: Support\nSubject: Account\n\n{OLD}"),
        ("Fwd: Account", f"{ATTRIBUTIONS[0]}\n> {OLD}"),
    ],
)
def test_a_forward_is_judged_but_gives_no_address(subject, history):
    message = read_text(f"FYI\n\n{history}", subject=subject, sender="bo@example.org")
    assert (message.text, message.forwarded, message.sender, message.recipients) == ("FYI", OLD, "bo@example.org", ())
    assert OLD in message.content


SENTENCES = st.lists(
    st.sampled_from([NEW, "I moved in May.", "Order 12345, thanks.", "Hej!", ""]), min_size=1, max_size=6
)


@settings(derandomize=True, deadline=None)
@given(SENTENCES, st.lists(st.sampled_from(ATTRIBUTIONS + HEADERS), min_size=1, max_size=4), st.booleans())
def test_any_chain_of_replies_leaves_just_the_newest_text(lines, introductions, with_marks):
    body, newest = OLD, "\n".join([NEW, *lines])
    for number, introduction in enumerate(introductions, 1):
        marked = with_marks and introduction in ATTRIBUTIONS
        quoted = "\n".join(f"> {line}" for line in body.split("\n")) if marked else body
        body = f"{newest if number == len(introductions) else 'An earlier reply.'}\n\n{introduction}\n\n{quoted}"
    assert read_text(body).text.split() == newest.split()
