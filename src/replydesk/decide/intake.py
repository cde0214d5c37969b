"""Works out what taking in examples, FAQ entries and playbooks would change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from replydesk.decide.events import Event, PlaybookVersion
from replydesk.decide.knowledge import Knowledge
from replydesk.errors import DeskError
from replydesk.playbook import Answer, Playbook, Variant
from replydesk.playbook.questions import shared_questions
from replydesk.records import Example, FaqEntry, Remark
from replydesk.sources import Item
from replydesk.text.language import detect, infer_languages
from replydesk.text.words import question_key

_OTHER_PARTS = ("wording", "always_ask", "screen", "concepts", "stems", "abbreviations", "teams")


@dataclass
class Intake:
    playbook: Playbook
    events: list[Event] = field(default_factory=list)
    new_answers: list[str] = field(default_factory=list)
    changed_answers: list[str] = field(default_factory=list)
    removed_answers: list[str] = field(default_factory=list)
    kept_answers: int = 0
    """How many answers with a text or a template the items do not define, where they define any."""
    other_changes: list[str] = field(default_factory=list)
    """The concepts, patterns, teams and word lists that are new or changed."""
    new_examples: int = 0
    changed_examples: int = 0
    known_examples: int = 0
    unlabelled: int = 0
    """How many of the new examples teach no answer."""
    skipped: list[str] = field(default_factory=list)
    """Where, and why."""
    remarks: list[str] = field(default_factory=list)
    shared_questions: dict[str, list[str]] = field(default_factory=dict)
    """Each question that an answer of the items shares with another, with their ids."""


def plan_intake(knowledge: Knowledge, items: Iterable[Item], languages: Sequence[str], prune: bool) -> Intake:
    """With `prune`, answers and unused concepts that the items do not define are removed."""
    old = knowledge.playbook
    intake = Intake(old)
    playbook, defined, concepts = old, set[str](), set[str]()
    entries: list[FaqEntry] = []
    examples: dict[str, Example] = {}
    for item in items:
        match item:
            case Playbook():
                if not prune:
                    _refuse_to_wipe(playbook, item)
                playbook = playbook.merge(item)
                defined.update(item.answers)
                concepts.update(item.concepts)
            case FaqEntry():
                entries.append(item)
                defined.add(item.id)
            case Example():
                _gather(item, examples, intake)
            case Remark():
                intake.remarks.append(item.text)
    changes = _changes(examples.values(), knowledge, intake)

    texts = [each.message.content for each in changes if each.message.kind == "person"]
    if entries or len(texts) > 1 or not playbook.languages:
        playbook = _with_languages(playbook, entries, texts, knowledge, languages)
    playbook = _with_entries(playbook, entries, languages or playbook.languages)
    labels = dict.fromkeys(label for each in changes for label in each.answers or ())
    known = {*playbook.answers, *playbook.removed}
    intake.playbook = playbook.with_answers({label: Answer() for label in labels if label not in known})
    if prune and not defined:
        raise DeskError(
            "These sources define no answer, so --prune would remove them all. Add a playbook or FAQ sheet."
        )
    if prune:
        intake.playbook = _pruned(intake.playbook, [id_ for id_ in old.answers if id_ not in defined], concepts)

    answers = intake.playbook.answers
    for name, category in intake.playbook.screen.items():
        if category.answer and category.answer not in (*answers, *intake.playbook.removed):
            raise DeskError(f'screen.{name} names the answer "{category.answer}", but there is none. Add it first.')
    intake.new_answers = [id_ for id_ in answers if id_ not in old.answers]
    intake.changed_answers = [id_ for id_, answer in answers.items() if old.answers.get(id_, answer) != answer]
    intake.removed_answers = [id_ for id_ in old.answers if id_ not in answers]
    intake.other_changes = [
        f"{part}.{name}"
        for part in _OTHER_PARTS
        for name in _changed(getattr(old, part), getattr(intake.playbook, part))
    ]
    if defined:
        intake.kept_answers = sum(id_ not in defined and _is_written(each) for id_, each in answers.items())
        shared = shared_questions(intake.playbook).items()
        intake.shared_questions = {question: ids for question, ids in shared if not defined.isdisjoint(ids)}
    intake.events = [*([PlaybookVersion(intake.playbook)] if intake.playbook != old else []), *changes]
    return intake


def _refuse_to_wipe(playbook: Playbook, given: Playbook) -> None:
    for id_, answer in given.answers.items():
        if not answer.variants and playbook.answers.get(id_, answer).variants:
            remedy = "A playbook replaces whole answers: start from an export, or give --prune."
            raise DeskError(f"This playbook would remove the questions and texts of {id_}. {remedy}")


def _is_written(answer: Answer) -> bool:
    return bool(answer.variants or answer.templates)


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]


def _pruned(playbook: Playbook, answers: list[str], concepts_to_keep: set[str]) -> Playbook:
    playbook = playbook.without(*answers)
    kept = concepts_to_keep | playbook.linker.concepts_in(playbook.patterns())
    return playbook.changed(concepts={name: text for name, text in playbook.concepts.items() if name in kept})


def _gather(example: Example, examples: dict[str, Example], intake: Intake) -> None:
    message = example.message
    if message.problem and not message.body:
        intake.skipped.append(f"{message.origin}: {message.problem}")
    elif not (message.content or message.body.strip()):
        intake.skipped.append(f"{message.origin}: it has no text")
    elif earlier := examples.get(message.key):
        examples[message.key] = example.over(earlier)
        other = "" if examples[message.key] == earlier else " with other labels, and gives way to it"
        intake.skipped.append(f"{earlier.message.origin}: it is repeated in {message.origin}{other}")
    else:
        examples[message.key] = example


def _changes(examples: Iterable[Example], knowledge: Knowledge, intake: Intake) -> list[Example]:
    changes = []
    for example in examples:
        known = knowledge.examples.get(example.message.key)
        if not known:
            intake.new_examples += 1
            intake.unlabelled += example.answers is None
            changes.append(example)
        elif (changed := replace(example.over(known), message=known.message)) != known:
            intake.changed_examples += 1
            changes.append(changed)
        else:
            intake.known_examples += 1
    return changes


def _with_languages(
    playbook: Playbook, entries: list[FaqEntry], texts: list[str], knowledge: Knowledge, fixed: Sequence[str]
) -> Playbook:
    """A language is judged by its share of all that the desk holds, so a stray mail does not add one."""
    stated = [name for answer in playbook.answers.values() for name in answer.variants]
    stated += [entry.language for entry in entries if entry.language]
    languages = tuple(dict.fromkeys([*playbook.languages, *stated]))
    texts = texts + [f"{entry.question} {entry.answer}" for entry in entries if not entry.language]
    if texts and not fixed:
        texts += [each.message.content for each in knowledge.examples.values()]
        languages = infer_languages(texts, languages)
    return playbook.merge(Playbook(languages=languages))


def _with_entries(playbook: Playbook, entries: list[FaqEntry], languages: Sequence[str]) -> Playbook:
    """A sheet replaces the variants that it gives. An answer keeps its other languages and all else."""
    variants: dict[tuple[str, str], Variant] = {}
    answers: dict[str, Answer] = {}
    for entry in entries:
        language = entry.language or _language_of(entry, playbook.answers.get(entry.id, Answer()), languages)
        so_far = variants.get((entry.id, language), Variant())
        if so_far.text and entry.answer and so_far.text != entry.answer:
            raise DeskError(
                f"{entry.origin}: {entry.id} already has another answer in {language}. "
                "Give each answer its own id, or say which is which in a language column."
            )
        questions = tuple(dict.fromkeys(filter(None, (*so_far.questions, entry.question))))
        variant = variants[entry.id, language] = Variant(questions=questions, text=so_far.text or entry.answer)
        answer = answers.get(entry.id) or playbook.answers.get(entry.id, Answer())
        stored = playbook.answers.get(entry.id, Answer()).variants.get(language, Variant())
        text = variant.text or stored.text
        sms = stored.sms if text == stored.text else ""  # It would go on saying what the old text said.
        variant = Variant(questions=variant.questions or stored.questions, text=text, sms=sms)
        changes = {"team": entry.team or answer.team, "variants": answer.variants | {language: variant}}
        answers[entry.id] = answer.model_copy(update=changes)
    return playbook.with_answers(answers)


def _language_of(entry: FaqEntry, stored: Answer, languages: Sequence[str]) -> str:
    """A question that the answer has already keeps its language, or an edit would leave the old text beside it."""
    for language, variant in stored.variants.items():
        if question_key(entry.question) in map(question_key, variant.questions):
            return language
    found = detect(f"{entry.question} {entry.answer}", languages)
    return found if found and found in languages else next(iter(stored.variants or languages), "en")
