"""The questions of one language, filed under the words of their themes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from replydesk.faq.theme.constants import ThemeConstants
from replydesk.faq.theme.matchers import Match, Terms
from replydesk.faq.theme.questions import Question, Word, read_question
from replydesk.faq.theme.relevance import Matches, Relevance, relevance
from replydesk.faq.theme.tagging import load_tagger
from replydesk.text.abbreviations import Shorthand


class Index:
    def __init__(self, language: str, abbreviations: Mapping[str, str], constants: ThemeConstants) -> None:
        self.abbreviations = dict(abbreviations)
        self.shorthand = Shorthand(language, abbreviations)
        self._tagger = load_tagger(language)
        self._constants = constants
        self._questions: dict[tuple[str, str], Question] = {}
        self._by_theme: defaultdict[str, list[Question]] = defaultdict(list)
        self._uses: Counter[str] = Counter()
        self._terms = Terms(constants)
        self._longest = 0

    def update(self, questions: Set[tuple[str, str]]) -> None:
        """Each is the id of an answer with the text of a question. Those that are here already are kept."""
        for key in self._questions.keys() - questions:
            self._remove(self._questions.pop(key))
        for answer, text in questions - self._questions.keys():
            self._add(read_question(answer, text, self.shorthand, self._tagger))
        self._longest = max((len(question.terms) for question in self._questions.values()), default=0)

    def relevant(self, message: Sequence[Word]) -> Iterator[Relevance]:
        # No score exceeds the question's length over the message's, so a long mail need not be looked at.
        if self._longest <= self._constants.threshold * len(message):
            return
        matches = self._matches(message)
        for question in self._on_theme(matches):
            if found := relevance(question, matches, len(message), self._constants):
                yield found

    def _matches(self, message: Sequence[Word]) -> Matches:
        matches: defaultdict[str, list[tuple[int, Match]]] = defaultdict(list)
        for place, word in enumerate(message):
            for term, match in self._terms.matches(word.text, word.guesses).items():
                matches[term].append((place, match))
        return matches

    def _on_theme(self, matches: Matches) -> list[Question]:
        """The questions whose theme would match well enough if each noun got its best word."""
        sums: defaultdict[Question, float] = defaultdict(float)
        for term, found in matches.items():
            best = max(match.value for _, match in found)
            for question in self._by_theme.get(term, ()):
                sums[question] += best
        threshold = self._constants.threshold
        return [question for question, total in sums.items() if total >= threshold * len(question.theme)]

    def _add(self, question: Question) -> None:
        self._questions[question.answer, question.text] = question
        for term in question.theme:
            self._by_theme[term].append(question)
        for term, _ in question.terms:
            if not self._uses[term]:
                self._terms.add(term)
            self._uses[term] += 1

    def _remove(self, question: Question) -> None:
        for term in question.theme:
            self._by_theme[term].remove(question)
        for term, _ in question.terms:
            self._uses[term] -= 1
            if not self._uses[term]:
                self._terms.remove(term)
