"""The screen's categories, each with its team, its draft and its example sentences."""

import re

from django.http import Http404, HttpResponse
from pydantic import ValidationError

from replydesk.errors import DeskError, first_problem
from replydesk.live.choices import title_of
from replydesk.live.editing import revise, team_names
from replydesk.live.feedback import ConflictError
from replydesk.playbook import Category, Playbook
from replydesk.playbook.model import CATEGORY_NAME
from replydesk.records import digest
from replydesk.records.flags import ALERTING, CATEGORIES, GRAVE_CATEGORIES, MARKED, category_title
from replydesk.store.models import Role
from replydesk.web.pages.admin.typed import line, lines
from replydesk.web.pages.gate import page
from replydesk.web.pages.rendering import done, render, url
from replydesk.web.pages.visitor import PageRequest

_BUILT_IN = (*CATEGORIES, MARKED)


@page(Role.ADMIN, "GET", "POST")
def categories(request: PageRequest) -> HttpResponse:
    playbook = request.office.desk.playbook
    names = dict.fromkeys([*_BUILT_IN, *playbook.screen])
    if request.method != "POST":
        return render(request, "admin/screen.html", categories=[_described(playbook, name) for name in names])
    if not re.fullmatch(CATEGORY_NAME, name := line(request, "name")):
        raise DeskError('Give the category a name of at most 40 letters, digits, spaces and "-".')
    if name.casefold() in {each.casefold() for known in names for each in (known, category_title(known))}:
        raise DeskError(f'There is a category "{name}" already. Add your sentences to that one.')
    _save(request, name, _stamp(Category()), Category(examples=_examples(request), grave="grave" in request.POST))
    return done(request, f"Added the category {name}", url("admin-category", category=name))


@page(Role.ADMIN, "GET", "POST")
def category(request: PageRequest) -> HttpResponse:
    office, name = request.office, _named(request)
    playbook, teams = office.desk.playbook, sorted({*team_names(office), *office.config.folders.teams})
    if request.method != "POST":
        return render(
            request,
            "admin/category.html",
            category=_described(playbook, name),
            teams={"": "The one that the desk picks"} | {each: each for each in teams},
            answers={"": "None"} | {id_: title_of(playbook, id_, "") for id_ in playbook.answers},
        )
    team, answer = (request.POST.get(field) or None for field in ("team", "answer"))
    if team not in (None, *teams) or answer not in (None, *playbook.answers):
        raise DeskError("That team or answer is no longer there. Reload the page.")
    examples = tuple(lines(request, "examples")) if name in _BUILT_IN else _examples(request)
    changed = Category(team=team, answer=answer, examples=examples, grave="grave" in request.POST)
    _save(request, name, request.POST.get("stamp", ""), changed)
    return done(request, f"Saved the category {name}", url("admin-screen"))


@page(Role.ADMIN, "POST")
def remove(request: PageRequest) -> HttpResponse:
    if (name := _named(request)) in _BUILT_IN:
        raise DeskError("A built-in category cannot be removed.")
    _save(request, name, request.POST.get("stamp", ""), Category())
    return done(request, f"Removed the category {name}", url("admin-screen"))


def _named(request: PageRequest) -> str:
    if (name := request.GET.get("category", "")) not in (*_BUILT_IN, *request.office.desk.playbook.screen):
        raise Http404
    return name


def _examples(request: PageRequest) -> tuple[str, ...]:
    if not (examples := lines(request, "examples")):
        raise DeskError("Write at least one sentence that shows the category.")
    return tuple(examples)


def _save(request: PageRequest, name: str, stamp: str, changed: Category) -> None:
    def edit(playbook: Playbook) -> Playbook:
        if _stamp(playbook.screen.get(name, Category())) != stamp:
            raise ConflictError("Somebody has changed this category meanwhile. Reload the page to see how it is now.")
        try:
            return playbook.merge(Playbook(screen={name: changed}))
        except ValidationError as error:
            raise DeskError(f"{first_problem(error)}.") from None

    revise(request.office, request.visitor.user, edit, f"change of the category {name}")


def _stamp(category: Category) -> str:
    return digest(category.model_dump_json())


def _described(playbook: Playbook, name: str) -> dict[str, object]:
    own = playbook.screen.get(name, Category())
    if name in GRAVE_CATEGORIES or own.grave:
        effect = f"Goes first in the queue{', with an alert' * (name in ALERTING)}"
    else:
        effect = "Goes to a person" if name == MARKED else "Held until verdicts show that the answer settles it"
    return {
        "name": name,
        "title": category_title(name),
        "is_built_in": name in _BUILT_IN,
        "effect": effect,
        "team": own.team and playbook.successor(own.team),
        "answer": own.answer if own.answer in playbook.answers else None,
        "answer_title": own.answer in playbook.answers and title_of(playbook, own.answer or "", ""),
        "examples": own.examples,
        "grave": own.grave,
        "stamp": _stamp(own),
    }
