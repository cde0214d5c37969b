"""The built-in patterns that bar sending. All messages are model-written."""

import pytest

from replydesk import Desk, Playbook, Settings

LANGUAGES = ("en", "sv", "nl", "de", "hr")

# Two messages for each language, in that order.
HELD = {
    "legal-threat": [
        "Refund me this week or I am going to sue.",
        "My solicitor has advised me to take legal action.",
        "Annars ser jag mig tvungen att vidta rättsliga åtgärder.",
        "Nästa brev kommer från vår advokatbyrå.",
        "Ik stap naar de rechter als dit niet wordt opgelost.",
        "Mijn advocaat neemt contact met u op.",
        "Ich übergebe die Sache meiner Rechtsanwaeltin.",
        "Nach Ablauf der Frist werde ich Klage einreichen.",
        "Ako ne vratite novac, vidimo se na sudu.",
        "Tuzit cu vas ako ovo ne rijesite.",
    ],
    "data-protection": [
        "Please erase my data and confirm it in writing.",
        "I would like a copy of all the information you hold on me.",
        "Jag vill att ni raderar allt ni har om mig.",
        "Jag vill ha ett registerutdrag.",
        "Wilt u al mijn gegevens verwijderen?",
        "Dit is een verzoek op grond van de AVG.",
        "Ich bitte um Loeschung meiner Kundendaten.",
        "Ich widerspreche der Nutzung meiner Daten für Werbung.",
        "Povlačim privolu za obradu.",
        "Molim da izbrisete sve podatke koje imate o meni.",
    ],
    "bereavement": [
        "My husband passed away in June. When is the next payment?",
        "Mum died at Christmas and her bills keep coming.",
        "Min sambo dog i förra veckan.",
        "Jag företräder dödsboet efter min far.",
        "Mijn moeder is vorige week overleden.",
        "Na de dood van mijn man krijg ik nog steeds post.",
        "Der Vertragsinhaber ist leider verstorben.",
        "Nach dem Tod meiner Mutter muss ich den Vertrag kündigen.",
        "Otac mi je umro prošli tjedan.",
        "Zbog smrti supruga zelim raskinuti ugovor.",
    ],
    "self-harm": [
        "I'm going to kill myself if the money doesn't come.",
        "Everyone would be better off without me.",
        "Jag orkar inte leva längre.",
        "Jag har självmordstankar.",
        "Ik wil niet meer leven.",
        "Ik maak er vanavond een eind aan.",
        "Ich bringe mich um, wenn Sie mir den Strom abstellen.",
        "Ich moechte nur noch sterben.",
        "Razmišljam o samoubojstvu.",
        "Ne zelim vise zivjeti.",
    ],
    "attachment": [
        "Please see the attached letter.",
        "My question is in the attached file.",
        "Se bifogat brev.",
        "Min fråga finns i bilagan.",
        "Zie bijgevoegde brief.",
        "Mijn vraag staat in de bijlage.",
        "Mein Anliegen entnehmen Sie bitte dem beigefügten Schreiben.",
        "Im Anhang finden Sie meine Fragen.",
        "Moj upit nalazi se u privitku.",
        "U prilogu vam saljem dopis.",
    ],
}

ORDINARY = [
    "My card is dead and my phone died yesterday.",
    "Please delete my old card before the deadline.",
    "Hi Sue, you said the payment is going to Sue Miller.",
    "Please send it to 12 Court Street.",
    "These fees are killing me.",
    "I have power of attorney for my mother.",
    "My son passed his driving test.",
    "Why was I charged twice? See the attached receipt.",
    "Min telefon dog, så jag kan inte logga in.",
    "Beloppet stämmer inte, jag bifogar kvittot.",
    "Kan ni ta bort mitt gamla kort?",
    "Is de winkel open tot vijf uur? Tot morgen!",
    "Mijn batterij is dood. Zie de bon in de bijlage.",
    "Ik wil mijn gegevens wijzigen.",
    "Mein Akku ist tot und die Anzeige bleibt dunkel.",
    "Ich will die Karte sperren. Bekomme ich einen Nachlass?",
    "Warum startet das Programm nicht? Fehlermeldung siehe Anhang.",
    "Kartica mi ne radi, račun je u privitku.",
    "Ne mogu se prijaviti. Koje podatke trebam?",
]


@pytest.fixture(scope="module", params=[LANGUAGES, ("fr",)], ids=["inflected", "plain"])
def holds(request):
    """A desk reads a language that is not its own as plain tokens."""
    desk = Desk(Settings(encoder="none"))
    desk.set_playbook(Playbook(languages=request.param))
    return lambda text: [reason for reason in desk.decide(text).reasons if reason.startswith("always-ask:")]


@pytest.mark.parametrize(("category", "text"), [(name, text) for name, texts in HELD.items() for text in texts])
def test_a_grave_message_is_held_for_a_person(holds, category, text):
    assert any(f"({category})" in reason for reason in holds(text))


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_mail_is_not_held(holds, text):
    assert holds(text) == []
