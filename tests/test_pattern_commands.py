"""`replydesk patterns`, and the error analysis of `evaluate`."""

from pathlib import Path

import pytest

from replydesk import demo

PLAYBOOK = """languages = ["en"]

[concepts]
form = "form blank"

[[answers.form.templates]]
required = '''
allowance benefit;
[please can :: send ::: $form]
'''
forbidden = "already"
should_match = ["I need an allowance, so please send me the form."]
should_not_match = ["Please send me the form."]
"""


@pytest.fixture
def edit(run, table):
    """Makes a desk. Gives a function that writes an edited playbook."""

    def write(old="", new="", **options):
        Path("edited.toml").write_text(PLAYBOOK.replace(old, new), **options)
        return "edited.toml"

    examples = [
        ("id", "text", "label"),
        ("1", "Please send the benefit form", "form"),
        ("2", "Can you post the allowance form?", "form"),
        ("3", "Can I post my benefit form to you?", "none"),
        ("4", "Please post a benefit blank", ""),
    ]
    run("init", "desk", "--encoder", "none")
    run("import", "desk", write(), table("examples.csv", *examples))
    return write


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("$form]", "$form", "line 9, column 1: this [ is never closed"),
        ("$form]", "$from]", "line 9, column 25: there is no concept $from. Did you mean $form?"),
        ('"form blank"', '"form $form"', "line 4, column 14: concepts use each other in a cycle: $form → $form"),
        ('"already"', r'"\"al\" ready, now"', "line 11, column 26: , has no meaning"),
        ("[concepts]", '[teams.x]\npatterns = ["ok",\n "a | b"]\n[concepts]', "line 5, column 5: | has no meaning"),
        ('"already"', r'"already\n]"', "line 11, column 23: ] has no meaning"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"newline": "\r\n", "encoding": "utf-16"}])
def test_errors_name_file_line_and_column(run, edit, old, new, message, options):
    assert f"edited.toml, {message}" in run("import", "desk", edit(old, new, **options), fails=True).err


def test_explain(run, edit):
    texts = ["Benefit: can you send a form?", "Benefit? Please mail a form", "Please send a benefit form already"]
    lines = run("patterns", "explain", "desk", "--json", *(f"--text={text}" for text in texts)).lines
    assert [(each["outcome"], each["words"], each["problems"]) for line in lines for each in line["templates"]] == [
        ("accepts", ["benefit", "can", "send", "form"], []),
        ("misses", ["benefit", "please", "form"], ["nothing after “please” matches: send"]),
        ("forbids", ["please", "send", "benefit", "form"], ["the forbidden pattern matches “already”"]),
    ]
    tried = run("patterns", "explain", "desk", "--text", texts[1], "--playbook", edit("send :", "send mail :"))
    assert "accepts" in tried.out
    assert "no such answer" in run("patterns", "explain", "desk", "--text=a", "--answer=x", fails=True).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("send :::", "send :", "line 8, column 1: error: form, template 1: it should match"),
        ("allowance benefit;", "", "error: form, template 1: it should not match"),
        ('"form blank"', '"form blank form"', "warning: $form: form stands twice"),
        ('"form blank"', '"form"\nspare = "x"', "line 5, column 10: warning: $spare: no pattern uses"),
        ("benefit;", "benefit paymnet;", "line 8, column 19: warning: form, template 1: paymnet may be a misspelling"),
        ("benefit;", "benefit al*;", "al* is so short"),
        ("benefit;\n[please", "benefit i;\nthe [please", "stop words alone can match it"),
        ("allowance benefit;", "bill", "one word is enough"),
        ("[[answers", '[answers.form]\nnever = "need"\n[[answers', "would not be sent, because of never"),
    ],
)
def test_check(run, edit, old, new, message):
    assert run("patterns", "check", "desk").out == "1 template with 2 examples: 0 errors, 0 warnings.\n"
    fails = "error" in message or "one word" in message or "stop words" in message
    assert message in run("patterns", "check", edit(old, new), fails=fails).out


def test_the_demo_passes_its_check(run):
    assert run("patterns", "check", demo.PLAYBOOK).out.endswith(" 0 errors, 0 warnings.\n")


def test_diff_changes_nothing(run, edit):
    for _ in range(2):
        lines = run("patterns", "diff", "desk", edit("send :", "post :"), "--json").lines
        assert [(line["id"], line["is_won"], line["is_right"]) for line in lines] == [
            ("1", False, True),
            ("2", True, True),
            ("3", True, False),
            ("4", True, None),
        ]
    assert "form wins messages that it does not fit: 1" in run("patterns", "diff", "desk", "edited.toml").out
    assert "changes nothing for the 4 stored" in run("patterns", "diff", "desk", edit()).out


def test_patterns_survive_export_and_prune_drops_unused_concepts(run, edit):
    run("import", "desk", edit('"form blank"', '\'form "blank"\'\nspare = "x"'))
    run("export", "desk", "out")
    exported = Path("out/playbook.toml").read_text()
    assert all(text in exported for text in ("spare", "legal-threat", "'form \"blank\"'", "benefit;\n[please"))
    assert "0 new, 0 changed" in run("import", "desk", "out").out
    run("import", "desk", edit(), "--prune")
    run("export", "desk", "out", "--overwrite")
    assert "spare" not in Path("out/playbook.toml").read_text()


def test_mined_templates_can_be_imported(run):
    examples = demo.PLAYBOOK / "examples.csv"
    run("init", "desk", "--encoder", "none")
    (mined,) = run("patterns", "mine", "desk", examples, "--out", "mined.toml", "--json").lines
    assert "does not exist yet" in run("patterns", "mine", "desk", examples, "--out", "mined.toml", fails=True).err
    run("import", "desk", "mined.toml")
    (scores,) = run("evaluate", "desk", examples, "--patterns-only", "--json").lines
    assert scores["total"]["right"] == sum(len(each["gained"]) for each in mined["proposals"]) > 20


def test_repair_shows_gain_and_loss(run, edit, table):
    texts = [f"Please mail me the benefit form {when}" for when in ("today", "soon", "now", "again", "quickly")]
    more = table("more.csv", ("text", "label"), *((text, "form") for text in texts))
    shown = run("patterns", "repair", "desk", more).out
    assert "mail" in shown and "right +5 −0, wrong +0 −0" in shown


@pytest.mark.parametrize(
    ("text", "label", "error_class", "is_guess"),
    [
        ("What is the weather like?", "form", 1, True),
        ("Please send the benefit form, as I already asked", "form", 2, False),
        ("Please mail the benefit form", "form", 3, True),
        ("Benefit. Please send me one of those new forms", "form", 3, False),
        ("Please send the form", "form", 4, True),
        ("Benefit. Please, a form", "form", 5, True),
        ("I moved house in May, and my aunt is ill. " * 6 + "What now?", "form", 6, True),
        ("It is about that thing.", "form", 7, True),
        ("Please send the benefit from", "form", 8, True),
        ("paper house money quick thing", "form", 9, True),
        ("Can neighbours send benefit forms?", "none", 10, True),
        ("Can I send the benefit form unless it is late?", "none", 11, True),
        ("Please do not send the benefit form", "none", 12, True),
    ],
)
def test_error_classes(run, edit, table, text, label, error_class, is_guess):
    usual = [("Please send the benefit form", "form")] * 2
    source = table("test.csv", ("text", "label"), (text, label), *usual)
    (scores,) = run("evaluate", "desk", source, "--patterns-only", "--json").lines
    assert [(each["error_class"], each["is_guess"]) for each in scores["mistakes"]] == [(error_class, is_guess)]
    assert f"Err{error_class} " in run("evaluate", "desk", source, "--patterns-only").out


def test_match_statistics(run, edit, table):
    rows = [("My benefits ended. Please send me two forms", "form"), ("Please send benefit forms", "form")]
    (scores,) = run("evaluate", "desk", table("test.csv", ("text", "label"), *rows), "--json").lines
    assert scores["traits"] == {
        "matches": 2,
        "sentences": {"1": 1, "2": 1},
        "words": {"4": 2},
        "gaps": {"0": 4, "2": 1},
        "runs": {"1": 2, "2": 1, "4": 1},
        "median_share_of_words": 0.75,
        "vocabulary": {"benefit": 2, "please": 2, "send": 2, "form": 2},
    }
