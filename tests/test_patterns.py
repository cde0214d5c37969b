"""The pattern language, and the matcher against a slow, obvious one."""

import random

import pytest

from replydesk.patterns import Linker, Matcher, PatternError, Word
from replydesk.patterns.corpus import Corpus
from replydesk.patterns.misses import describe, nearest_miss
from replydesk.patterns.syntax import Concept, parse
from replydesk.text.sentences import paragraphs
from replydesk.text.vocabulary import Vocabulary

PLAIN = Vocabulary(None)


def scan(pattern, text, language=None, **concepts):
    return Matcher([pattern], Linker(concepts), Vocabulary).scan(text, language)


def matches(pattern, text, language=None, **concepts):
    return pattern in scan(pattern, text, language, **concepts).matching


@pytest.mark.parametrize(
    ("pattern", "accepted", "refused"),
    [
        ("cat dog", ["A dog.", "CAT"], ["A bird", "", "category"]),
        ("cat; dog", ["Dog. And cat.", "cat\nDog"], ["cat", "cat\n\ndog", "cat\r\n \r\ndog"]),
        ("[cat; dog]", ["cat, dog", "cat\ndog"], ["dog cat", "cat and dog", "Cat. Dog", "cat? dog"]),
        ("[cat :: dog]", ["cat dog", "cat a b dog"], ["cat a b c dog", "cat. dog"]),
        ("[cat # dog]", ["cat a b c d e f g dog", "cat, e.g. a dog"], ["dog a cat", "cat a! dog"]),
        ("[a [b; c] : d]", ["a d", "b c x d"], ["b d", "c d"]),
        ("[a; a]", ["a a"], ["a"]),
        ("pay*", ["payment", "pay"], ["repay", "paid"]),
        ("*bidrag", ["bostadsbidrag", "bidrag"], ["bidragsgivare"]),
        ('"paid out"', ["Paid out"], ["paid", "out paid"]),
        ("e-mail", ["an E-Mail", "e mail"], ["mail"]),
        ("not", ["I haven't", "I haven’t", "I DONT", "cannot"], ["note"]),
        ("can't", ["can not", "cant"], ["can"]),
        ("för", ["fo\u0308r", "FÖR", "fö\u00adr"], ["for"]),
        ("कार्ड", ["मेरा कार्ड।"], ["कीर्ड"]),
        ("退款", ["我要退款。"], ["款退"]),
    ],
)
def test_syntax(pattern, accepted, refused):
    assert [text for text in accepted + refused if matches(pattern, text)] == accepted


@pytest.mark.parametrize(
    ("language", "pattern", "accepted", "refused"),
    [
        ("en", "pay", ["paid", "pays", "paying"], ["pal", "play", "may"]),
        ("en", "payment", ["payments", "my pyament", "paymnet"], ["pavement"]),
        ("en", '"paid"', ["paid"], ["pay", "payed"]),
        ("en", "receiv*", ["recieved"], ["recipe"]),
        ("sv", "*bidrag", ["bostadsbidraget", "barnbidragen"], ["bidragsgivare"]),
        ("de", "Antrag", ["die Anträge", "des Antrags"], ["Auftrag"]),
        ("nl", "betalen", ["betaald", "betaalt"], ["bepalen"]),
        ("hr", "račun", ["računa", "računom", "racun"], ["računalo"]),
    ],
)
def test_a_bare_word_matches_its_inflections_and_misspellings(language, pattern, accepted, refused):
    assert [text for text in accepted + refused if matches(pattern, text, language)] == accepted


def test_concepts_hold_phrases_and_other_concepts():
    concepts = {"money": "$benefit cash", "benefit": "allowance [child; support]"}
    assert scan("[my : $money]", "Is my own child support late?", **concepts).words("[my : $money]") == [
        "my",
        "child",
        "support",
    ]
    assert not matches("[my : $money]", "Is my child late?", **concepts)


@pytest.mark.parametrize(
    ("pattern", "concepts", "message"),
    [
        ("a [b ; c", {}, "line 1, column 3: this [ is never closed"),
        ("a\n b]", {}, "line 2, column 3: ] has no meaning"),
        ("a, b", {}, "column 2: , has no meaning here. Separate alternatives"),
        ("a :: b", {}, "column 3: :: can only stand in a phrase"),
        ("[a ; ; b]", {}, "column 6: a word"),
        ("a;", {}, "column 3: a word"),
        ("", {}, "column 1: a word"),
        ("[]", {}, "column 2: a word"),
        ("*a*", {}, "either before a word or after it"),
        ("a * b", {}, "column 3: * has no letter"),
        ('a "b', {}, "column 3"),
        ("a $mony", {"money": "cash"}, "column 3: there is no concept $mony. Did you mean $money?"),
        ("$a", {"a": "[x; $b]", "b": "y $a"}, "column 3: concepts use each other in a cycle: $a → $b → $a"),
        ("$a", {"a": "x; y"}, "column 2: a concept holds alternatives"),
        ("[" * 500 + "a" + "]" * 500, {}, "nested more than"),
        ("[a " + ":" * 20_000 + " b]", {}, "steps"),
        ("$c0", {f"c{n}": f"[$c{n + 1}; $c{n + 1}]" for n in range(14)} | {"c14": "a"}, "steps"),
        ("$c0", {f"c{n}": f"$c{n + 1}" for n in range(2000)} | {"c2000": "a"}, "levels"),
        ("$c0", {"c2000": "a"} | {f"c{n}": f"$c{n + 1}" for n in range(1999, -1, -1)}, "levels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_place(pattern, concepts, message):
    with pytest.raises(PatternError) as error:
        Linker(concepts).link(pattern)
    assert message in str(error.value)


def test_what_would_make_a_backtracking_matcher_hang():
    pattern = "[" + " # ".join(["a [a ::: a]"] * 40) + " # b]"
    assert not matches(pattern, "b " + "a " * 9000)
    assert len(scan(pattern, "a " * 9000 + "b").trace(pattern)) == 41
    assert nearest_miss(scan(pattern, "b " + "a " * 9000), pattern).faults


@pytest.mark.parametrize(
    ("pattern", "text", "faults"),
    [
        ("[send :: form]", "Send me a blank", ["nothing after “send” matches: form"]),
        ("[send : form]", "Send me the new form", ["the gap between “send” and “form” is 3, and may be at most 1"]),
        ("[send # form]", "The form, please send", ["“form” must come after “send”"]),
        ("[when; get receive; money]", "When comes money", ["nothing after “when” matches: get receive"]),
        ("form; [please; send]", "Please send it.\n\nThe form.", ["“form” is in another paragraph than the rest"]),
        ("form; send", "Hello", ["nothing matches: form", "nothing matches: send"]),
    ],
)
def test_the_nearest_miss_says_what_is_lacking(pattern, text, faults):
    scanned = scan(pattern, text)
    assert [describe(fault, scanned) for fault in nearest_miss(scanned, pattern).faults] == faults


WORDS = ["a", "b", "c", "ab", "cb", "d"]


def random_choice(rng, depth, concepts):
    def item():
        kind, word = rng.random(), rng.choice(WORDS)
        if kind < 0.4 and depth:
            parts = [random_choice(rng, depth - 1, concepts) for _ in range(rng.randint(1, 3))]
            return f"[{parts[0]}{''.join(rng.choice([';', ' : ', ':::', '#']) + part for part in parts[1:])}]"
        if kind > 0.85 and concepts:
            return f"${rng.choice(list(concepts))}"
        return rng.choice([word, word, word, f"{word}*", f"*{word}", f'"{word}"'])

    return " ".join(item() for _ in range(rng.choice([1, 1, 2])))


def random_text(rng):
    return "".join(
        rng.choice([*WORDS, "x", "x"]) + rng.choice([" "] * 8 + ["! ", "\n\n"]) for _ in range(rng.randrange(16))
    )


def slow_ends(choice, words, start, concepts):
    """Where a match of the choice can end, if it begins at this word."""
    ends = set()
    for item in choice.items:
        if isinstance(item, Word):
            test = {"stem": str.startswith, "ending": str.endswith}.get(item.kind, str.__eq__)
            ends |= {start + 1} if start < len(words) and test(words[start], item.text) else set()
        elif isinstance(item, Concept):
            ends |= slow_ends(parse(concepts[item.name])[0], words, start, concepts)
        else:
            reached = {start}
            for gap, part in zip((0, *item.gaps), item.parts, strict=True):
                starts = {end + skip for end in reached for skip in range(len(words) if gap is None else gap + 1)}
                reached = {end for each in starts for end in slow_ends(part, words, each, concepts)}
            ends |= reached
    return ends


def slow_matches(pattern, text, concepts):
    def is_in(choice, paragraph):
        return any(slow_ends(choice, each.words, n, concepts) for each in paragraph for n in range(len(each.words)))

    return any(all(is_in(choice, paragraph) for choice in parse(pattern)) for paragraph in text)


@pytest.mark.parametrize("seed", range(12))
def test_the_matcher_agrees_with_a_slow_one(seed):
    rng, concepts = random.Random(seed), {}
    for name in "xyz":
        concepts[name] = random_choice(rng, 1, concepts)
    patterns = ["; ".join(random_choice(rng, 2, concepts) for _ in range(rng.randint(1, 3))) for _ in range(30)]
    texts, linker = [random_text(rng) for _ in range(40)], Linker(concepts)
    matcher, corpus = Matcher(patterns, linker, Vocabulary), Corpus((text, PLAIN) for text in texts)
    scans, outcomes = [matcher.scan(text, None) for text in texts], set()
    for pattern in patterns:
        expected = [slow_matches(pattern, paragraphs(text), concepts) for text in texts]
        assert [pattern in each.matching for each in scans] == expected, pattern
        assert corpus.matching(linker.link(pattern)).tolist() == expected, pattern
        outcomes.update(expected)
        for each in scans:
            if pattern in each.matching:
                # The words given as the match are enough, with all the others blotted out.
                kept = [token.text if n in each.trace(pattern) else "x" for n, token in enumerate(each.tokens)]
                text = " ".join(word if token.text else "!" for word, token in zip(kept, each.tokens, strict=True))
                assert slow_matches(pattern, paragraphs(text), concepts)
            else:
                assert nearest_miss(each, pattern).faults
    assert outcomes == {True, False}
