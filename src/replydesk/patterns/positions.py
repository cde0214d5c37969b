"""Matching on bit masks. A text is a row of bits: one for each word, and one after each sentence.

Every step moves all attempts along at once, so nothing is ever tried twice, and the time is at most the pattern's
size times the text's length.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from replydesk.patterns.steps import Run, Step, Words


class Positions:
    def __init__(self, masks: Mapping[Words, int], in_sentence: int, in_paragraph: int) -> None:
        """`masks` say where each set of words stands. `in_paragraph` lacks only the bit after each paragraph."""
        self.masks, self._in_sentence, self._in_paragraph = masks, in_sentence, in_paragraph

    def paragraphs(self, steps: Sequence[Step]) -> int:
        """The bit after each paragraph in which all the steps match."""
        found = ~self._in_paragraph
        for step in steps:
            # Added to a row of ones, any bit carries to the end of the row.
            found &= self._in_paragraph + (self._ends(step, self._in_sentence) >> 1)
            if not found:
                break
        return found

    def trace(self, steps: Sequence[Step]) -> list[int]:
        """The positions of the words of one match, in the first paragraph that has any."""
        found = self.paragraphs(steps)
        up_to_its_end = found ^ (found - 1) if found else 0
        lasts = [(self._ends(step, self._in_sentence) & up_to_its_end).bit_length() - 1 for step in steps]
        traces = (self._trace(step, self._in_sentence, end) for step, end in zip(steps, lasts, strict=True) if found)
        return sorted({position for trace in traces for position in trace})

    def _ends(self, step: Step, starts: int) -> int:
        """The position after each match that begins at one of the `starts`."""
        ends = (starts & self.masks[step.words]) << 1
        for run in step.runs:
            reached = starts
            for gap, part in run:
                reached = self._ends(part, reached if gap == 0 else self._skip(reached, gap))
                if not reached:
                    break
            ends |= reached
        return ends

    def _skip(self, ends: int, gap: int | None) -> int:
        if gap is None:
            return ends | ((ends & self._in_sentence) + self._in_sentence) ^ self._in_sentence
        for _ in range(gap):
            ends |= (ends & self._in_sentence) << 1
        return ends

    def _trace(self, step: Step, starts: int, end: int) -> list[int]:
        if (starts & self.masks[step.words]) >> (end - 1) & 1:
            return [end - 1]
        return next(filter(None, (self._trace_run(run, starts, end) for run in step.runs)))

    def _trace_run(self, run: Run, starts: int, end: int) -> list[int]:
        stages, positions = [], list[int]()
        for gap, part in run:
            stages.append((part, starts, widened := self._skip(starts, gap)))
            starts = self._ends(part, widened)
        for part, earlier_ends, widened in reversed(stages if starts >> end & 1 else []):
            positions[:0] = self._trace(part, widened, end)
            end = (earlier_ends & (2 << positions[0]) - 1).bit_length() - 1
        return positions


def bits(mask: int, most: int | None = None) -> list[int]:
    """The positions that are set, lowest first."""

    def each(rest: int) -> Iterator[int]:
        while rest:
            yield (rest & -rest).bit_length() - 1
            rest &= rest - 1

    return list(islice(each(mask), most))
