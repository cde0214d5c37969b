"""Looks for all cues of a language in one pass over a sentence.

Cues turn on punctuation and on how a sentence opens, which a playbook's patterns do not see, so they have a notation
of their own. A cue is a row of slots, and cues are separated by semicolons or line breaks.

    can|could|$modal    one of these words, or of the list of that name
    remind*  *fehler    a word that begins or ends so
    [very]  {very}      at most once; any number of times
    _  @  ...           any word; a name, which is capitalised and in no cue; anything at all
    ^  ,  ?  .          the start; a comma or other pause; a question mark; the end

Each slot is a bit, and a state has the bits of the slots just passed, so one shift moves all cues along.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

START, PAUSE, QUESTION, END = MARKS = "^", ",", "?", "."
_ANY_WORD, _NAME, _ANYTHING = "_", "@", "..."
_MOST_REMEMBERED = 20_000


class _Slots(dict[str, int]):
    """For each token, the slots that it fills."""

    def __init__(self, by_choice: Mapping[str, int]) -> None:
        self._by_choice = by_choice

    def __missing__(self, token: str) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        word = token.lower()
        choices = {word, *(f"{start}*" for start in accumulate(word)), *(f"*{word[n:]}" for n in range(len(word)))}
        choices &= self._by_choice.keys()
        if token.istitle() and word not in choices:
            choices.add(_NAME)
        if token not in MARKS:
            choices.add(_ANY_WORD)
        slots = self._by_choice[_ANYTHING]
        for choice in choices:
            slots |= self._by_choice[choice]
        self[token] = slots
        return slots


class Automaton:
    def __init__(self, cues: Mapping[str, str], lists: Mapping[str, str], plain: Mapping[str, str]) -> None:
        """`cues` are by label. `plain` says how letters are typed on a keyboard that lacks them."""
        self._size = self._optional = self._repeated = 0
        self._starts: dict[str, int] = defaultdict(int)
        self._ends: dict[str, int] = defaultdict(int)
        self._by_slot: dict[str, int] = defaultdict(int)
        for label, written in cues.items():
            for cue in filter(str.strip, written.replace("\n", ";").split(";")):
                self._add(label, cue.split())
        self._all_starts, self._all_ends = self._skip(sum(self._starts.values())), sum(self._ends.values())
        self._by_choice = _by_choice(self._by_slot, lists, plain)
        self._slots = _Slots(self._by_choice)

    def labels(self, tokens: Iterable[str]) -> set[str]:
        """Those with a cue somewhere in the tokens."""
        state = passed = 0
        for slots in map(self._slots.__getitem__, tokens):
            if state := self._step(state | self._all_starts, slots):
                passed |= state
        passed &= self._all_ends
        return {label for label, ends in self._ends.items() if passed & ends} if passed else set()

    def opening(self, label: str, tokens: Iterable[str]) -> int:
        """How many of the first tokens are nothing but this label's cues, one after another."""
        state = starts = self._skip(self._starts[label])
        length = 0
        for count, token in enumerate(tokens, 1):
            if not (state := self._step(state, self._slots[token])):
                break
            if state & self._all_ends:
                state, length = state | starts, count
        return length

    def known(self, words: Iterable[str]) -> int:
        """How many of these lower-case words the cues name."""
        return sum(map(self._by_choice.__contains__, words))

    def _step(self, state: int, slots: int) -> int:
        return self._skip((state << 1 | state & self._repeated) & slots)

    def _skip(self, state: int) -> int:
        skipped = state
        while skipped := skipped << 1 & self._optional:
            state |= skipped
        return state

    def _add(self, label: str, slots: list[str]) -> None:
        bit = 1 << self._size  # Stands for the time before the first slot.
        self._size += len(slots) + 1
        self._starts[label] |= bit
        for slot in slots:
            bit <<= 1
            self._by_slot[slot.strip("[]{}")] |= bit
            if slot[0] in "[{" or slot == _ANYTHING:
                self._optional |= bit
                if slot[0] != "[":
                    self._repeated |= bit
        self._ends[label] |= bit


def _by_choice(by_slot: Mapping[str, int], lists: Mapping[str, str], plain: Mapping[str, str]) -> dict[str, int]:
    found = defaultdict(int, dict.fromkeys((_ANY_WORD, _NAME, _ANYTHING, *MARKS), 0))
    for slot, bits in by_slot.items():
        for choice in slot.split("|"):
            found[choice] |= bits
    for name in [choice for choice in found if choice[0] == "$"]:
        for word in lists[name[1:]].split():
            found[word] |= found[name]
    letters = str.maketrans(dict(plain))
    for word in [choice for choice in found if not choice.isascii()]:
        found[word.translate(letters)] |= found[word]
    return dict(found)
