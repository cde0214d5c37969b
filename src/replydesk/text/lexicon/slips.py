"""The slips that people make in typing a word, and how unlikely each is."""

from rapidfuzz.distance import OSA

from replydesk.text.lexicon.profile import Profile


def one_slip_away(word: str, letters: str) -> list[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return [
        *(start + end[1:] for start, end in cuts[:-1]),
        *(start + end[1] + end[0] + end[2:] for start, end in cuts[:-2]),
        *(start + letter + rest for start, end in cuts for rest in {end, end[1:]} for letter in letters),
    ]


def cost_of_slips(word: str, meant: str, profile: Profile) -> float:
    return 2.5 * OSA.distance(profile.plain(word), profile.plain(meant))
