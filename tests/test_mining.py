import os
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

from replydesk import DeskError, Reader, demo
from replydesk.discover.mining import mine
from replydesk.mail import read_text
from replydesk.playbook import Answer, Playbook, Template, Variant
from replydesk.playbook.rules import Rules
from replydesk.records import Example
from replydesk.text.words import words

OPENINGS = ("Please", "Could you", "Kindly")


def labelled(answer, texts):
    return [Example(read_text(text), (answer,) if answer else ()) for text in texts]


def requests(answer, verbs, things):
    return labelled(answer, (f"{a} {verb} me your {thing}" for a, verb, thing in product(OPENINGS, verbs, things)))


EXAMPLES = [
    *requests("form", ["send", "post"], ["form", "blank"]),
    *requests("card", ["send", "post"], ["card", "pass"]),
    *requests(None, ["send", "post"], ["address", "price", "name"]),
    *requests(None, ["explain", "read", "show"], ["form", "blank", "card", "pass"]),
]


def rules_for(language="en", concepts=None, **answers):
    return Rules(Playbook(languages=[language], concepts=concepts or {}, answers={"form": Answer()} | answers))


def answers_to(playbook, text):
    rules = Rules(playbook)
    return set(rules.accepting(rules.scan(text)))


def words_in(playbook):
    patterns = [pattern for answer in playbook.answers.values() for pattern in answer.patterns]
    return set(words(" ".join([*patterns, *playbook.concepts.values()])))


def test_a_template_needs_both_context_and_trigger():
    playbook, (proposal,) = mine(rules_for(), EXAMPLES)
    assert (proposal.number, proposal.change, len(proposal.gained)) == (1, "new template", 12)
    assert answers_to(playbook, "I wonder if the blanks have been posted") == {"form"}
    assert not answers_to(playbook, "The form is hard") | answers_to(playbook, "Send money")


def test_shared_alternatives_become_a_concept_with_a_free_name():
    own = {"send": "ship", "post": "letter"}
    playbook = mine(rules_for(concepts=own, card=Answer()), EXAMPLES).playbook
    (name,) = playbook.concepts.keys() - own
    assert own.items() < playbook.concepts.items()
    assert set(playbook.concepts[name].split()) == {"send", "post"}
    assert all(f"${name}" in answer.templates[0].required for answer in playbook.answers.values())


def test_only_what_is_not_covered_is_added():
    own = Template(required="send post; form")
    playbook, (proposal,) = mine(rules_for(form=Answer(templates=[own]), card=Answer()), EXAMPLES, ["form"])
    assert playbook.answers["form"].templates == (own, proposal.template)
    assert {each.message.text.split()[-1] for each in proposal.gained} == {"blank"}
    assert not playbook.answers["card"].templates
    assert not mine(Rules(playbook), EXAMPLES, ["form"]).proposals


def test_a_word_that_changes_the_meaning_is_forbidden():
    refusals = labelled(None, (f"{each.message.text} no longer" for each in EXAMPLES[:12:2]))
    playbook = mine(rules_for(), EXAMPLES + refusals).playbook
    assert answers_to(playbook, "Send a form") and not answers_to(playbook, "No longer send a form")


def test_its_test_is_the_answers_own_question():
    form = Answer(variants={"en": Variant(questions=["Where?", "Can you send a form?"])})
    proposals = mine(rules_for(form=form, card=Answer()), EXAMPLES).proposals
    assert [each.template.should_match for each in proposals] == [("Can you send a form?",), ()]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "It is about case 4711, says Berg to you {}"),
        ("de", "Es geht um den Fall 4711, sagt Frau Berg zu Ihnen {}"),
    ],
)
def test_names_and_numbers_stay_out(language, text):
    texts = [text.format(ending) for ending in ("now", "today", "again", "then", "here")]
    others = [each.replace("4711", "12").replace("Berg", "Lund") for each in texts]
    assert not mine(rules_for(language), labelled("form", texts) + labelled(None, others)).proposals


def test_one_customers_words_stay_out():
    own = labelled("form", (f"{opening} fetch me your doodad" for opening in OPENINGS))
    one_sender = [replace(each, message=replace(each.message, sender="kim@example.org")) for each in own]
    assert words_in(mine(rules_for(), EXAMPLES + own).playbook) & {"fetch", "doodad"}
    assert not words_in(mine(rules_for(), EXAMPLES + one_sender).playbook) & {"fetch", "doodad"}


def test_a_language_without_spaces_or_dictionary():
    texts = ["请寄表格给我", "我需要表格", "表格在哪里", "有没有表格"]
    examples = labelled("form", texts) + labelled(None, (text.replace("表格", "钱") for text in texts))
    playbook = mine(rules_for("zh"), examples).playbook
    assert answers_to(playbook, "我想要一份表格") and not answers_to(playbook, "我想要钱")


def test_the_figures_are_what_the_rules_then_do():
    items = list(Reader().read(demo.PLAYBOOK))
    examples = [each for each in items if isinstance(each, Example)]
    given = next(each for each in items if isinstance(each, Playbook))
    bare = Playbook(languages=given.languages, answers=dict.fromkeys(given.answers, Answer()))
    playbook, proposals = mine(Rules(bare), examples)
    rules = Rules(playbook)
    accepted = {(each, id_) for each in examples for id_ in rules.accepting(rules.scan(each.message.content))}
    assert accepted == {(each, p.answer) for p in proposals for each in p.gained + p.wrongly_gained}
    assert all(len(each.gained) >= 19 * len(each.wrongly_gained) for each in proposals)
    assert len(accepted) > sum(len(each.answers) for each in examples) / 6


def test_the_result_does_not_depend_on_hashing():
    script = "from test_mining import *; print(mine(rules_for(card=Answer()), EXAMPLES).playbook.model_dump_json())"
    environments = (os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)} for seed in "12")
    assert len({subprocess.check_output([sys.executable, "-c", script], env=each) for each in environments}) == 1


def test_unlabelled_and_empty_messages_give_nothing():
    assert not mine(rules_for(), []).proposals
    assert not mine(rules_for(), [Example(each.message) for each in EXAMPLES] + labelled("form", ["", "?"])).proposals


@pytest.mark.parametrize("arguments", [{"answers": ["forms"]}, {"precision": 95}])
def test_wrong_arguments_are_refused(arguments):
    with pytest.raises(DeskError):
        mine(rules_for(), EXAMPLES, **arguments)
