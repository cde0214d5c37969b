import pytest
from test_mining import answers_to, labelled, requests, rules_for

from replydesk.discover.repair import repair
from replydesk.playbook import Answer, Template

OTHERS = requests(None, ["send", "explain"], ["address", "price", "name"])
FORMS = requests("form", ["send"], ["form"])
BLANKS = requests("form", ["send"], ["blank"])


def repaired(required, examples, concepts=None, **template):
    form = Answer(templates=[Template(required=required, **template)])
    return repair(rules_for(concepts=concepts, form=form), examples + OTHERS)


@pytest.mark.parametrize(
    ("required", "edited", "change"),
    [
        ("send;\n   form  paper", "send;\n   form  paper blank", "add “blank” beside form"),
        ("[send :: form]", "[send :: form blank]", "add “blank” beside form"),
        ("send; $form", "send; $form blank", "add “blank” beside $form"),
        ("send; e-form", "send; e-form blank", "add “blank” beside e-form"),
        ("[send;  blank]", "[send ::  blank]", "widen the gap before blank to 2"),
        ("[blank :: send]", "[blank :: send] [send :: blank]", "allow the other order of blank and send"),
    ],
)
def test_the_smallest_edit_is_spliced_in(required, edited, change):
    playbook, (proposal,) = repaired(required, BLANKS, {"form": "form [application; papers]"})
    assert (proposal.template.required, proposal.change, proposal.gained) == (edited, change, tuple(BLANKS))
    assert answers_to(playbook, "Send me a blank") == {"form"}


def test_wrong_acceptances_are_forbidden():
    wrong = labelled(None, (f"{who} already sent the form" for who in ("I", "We", "They")))
    _, (proposal,) = repaired("send; form", FORMS + wrong, forbidden="never")
    assert (proposal.change, proposal.template.forbidden) == ("forbid already", "never already")
    assert (proposal.wrongly_lost, proposal.lost) == (tuple(wrong), ())


def test_each_edit_builds_on_the_one_before():
    playbook, proposals = repaired("send; form", BLANKS + requests("form", ["post"], ["form", "blank"]))
    assert [len(each.gained) for each in proposals] == [3, 6]
    assert playbook.answers["form"].templates == (Template(required="send post; form blank"),)


def test_a_concept_is_never_edited():
    assert not repaired("$ask", FORMS, {"ask": "[send; form]"}).proposals


def test_a_templates_own_tests_hold():
    assert not repaired("send; form", BLANKS, should_not_match=["Send a blank cheque"]).proposals
    wrong = labelled(None, (f"{who} already did: send, form" for who in ("I", "We", "They")))
    test = "I already did: send a form"
    assert answers_to(repaired("send; form", FORMS + wrong, should_match=[test]).playbook, test)


def test_an_edit_that_lets_in_wrong_messages_is_not_proposed():
    assert not repaired("send; form", BLANKS + requests(None, ["send"], ["blank cheque"])).proposals


@pytest.mark.parametrize("thing", ["Berg", "4711", "these"])
def test_names_numbers_and_stop_words_are_no_synonyms(thing):
    assert not repaired("send; form", requests("form", ["send"], [thing])).proposals
