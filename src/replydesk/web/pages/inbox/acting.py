"""What an agent does on a message's page. A step that leaves the page open never touches the typed reply unasked."""

import re
from typing import Any

from django.http import Http404, HttpResponse, HttpResponseRedirect

from replydesk.errors import DeskError
from replydesk.live import handling
from replydesk.live.conversation import files_by_key
from replydesk.live.drafting import redraft, signature_for, undraft
from replydesk.live.feedback import correct, give_verdict, mark
from replydesk.live.letters import draft_text
from replydesk.live.undo import recall, undo, undoable
from replydesk.records import Attachment
from replydesk.store.models import Item, Role
from replydesk.web.pages.gate import page
from replydesk.web.pages.inbox.place import Place
from replydesk.web.pages.inbox.reading import colleagues, panels
from replydesk.web.pages.rendering import done, is_htmx, record, render
from replydesk.web.pages.visitor import PageRequest

_STATES = {"open": "Reopened the message", "waiting": "Set the message to waiting", "closed": "Closed the message"}
_MARKS = {"yes": "Said that it needed a person", "no": "Said that it was routine"}
_UNDID = "Undid the last step"
_LONGEST_TEXT = 100_000


@page(Role.AGENT, "POST")
def send(request: PageRequest, item_id: int) -> HttpResponse:
    place, item, user = Place(request), request.visitor.item(item_id), request.visitor.user
    written = handling.Written(
        text=_text(request, "text"),
        seen=request.POST.get("seen", "").split(),
        copies=list(dict.fromkeys(re.findall(r"[^\s,;]+", request.POST.get("copies", "")))),
        attachments=_attachments(request, item),
        leaves_item=Item.State.WAITING if request.POST.get("then") == "waiting" else Item.State.CLOSED,
    )
    try:
        with undoable(request.office, item, user):
            handling.answer(request.office, item, user, written)
    except handling.OvertakenError as error:
        return _refreshed(request, item, {"text": str(error), "is_error": True}, 409, has_caught_up=True)
    what = "Queued the reply until sending resumes" if request.office.switches.is_stopped else "Sent the reply"
    return _finished(request, place, item, what)


@page(Role.AGENT, "POST")
def pick(request: PageRequest, item_id: int) -> HttpResponse:
    """`answer` takes the place of the item's answers, and `also` is added to them. An empty one says that none fits."""
    office, place, item, typed = request.office, Place(request), request.visitor.item(item_id), _text(request, "text")
    if "also" in request.POST:
        answers = [*(each for each in item.answers if each in office.desk.playbook.answers), request.POST["also"]]
    elif "answer" in request.POST:
        answers = list(filter(None, [request.POST["answer"]]))
    else:
        raise DeskError("Choose an answer.")
    old = draft_text(office, item) or ""
    with undoable(office, item, request.visitor.user):
        correct(office, item, answers)
    text = redraft(typed, old, draft_text(office, item) or "", signature_for(item, request.visitor.user))
    what = f"Chose the answer {' and '.join(item.answers)}" if answers else "Said that no standard answer fits"
    return _stay(request, place, item, what, text=text)


@page(Role.AGENT, "POST")
def judge(request: PageRequest, item_id: int) -> HttpResponse:
    office, place, item, typed = request.office, Place(request), request.visitor.item(item_id), _text(request, "text")
    if (verdict := request.POST.get("verdict")) not in ("right", "wrong"):
        raise DeskError("Say whether the answer was right or wrong.")
    old = draft_text(office, item) or ""
    with undoable(office, item, request.visitor.user):
        give_verdict(office, item, verdict == "right")
    what = f"Judged the desk's answer {verdict}"
    if item.state != Item.State.OPEN:
        return _finished(request, place, item, what)
    if (new := draft_text(office, item) or "") == old:
        return _stay(request, place, item, what)
    return _stay(request, place, item, what, text=redraft(typed, old, new, signature_for(item, request.visitor.user)))


@page(Role.AGENT, "POST")
def mark_message(request: PageRequest, item_id: int) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    if (said := request.POST.get("needs_person", "")) not in _MARKS:
        raise DeskError("Say whether the message needed a person or was routine.")
    if item.needs_person == (said == "yes"):  # A second press must not take the place of the step to undo.
        return _stay(request, place, item, _MARKS[said], "")
    with undoable(request.office, item, request.visitor.user):
        mark(request.office, item, said == "yes")
    return _stay(request, place, item, _MARKS[said])


@page(Role.AGENT, "POST")
def reroute(request: PageRequest, item_id: int) -> HttpResponse:
    place, item, team = Place(request), request.visitor.item(item_id), request.POST.get("team", "")
    with undoable(request.office, item, request.visitor.user):
        handling.reroute(request.office, item, team)
    return done(request, f"Moved the message to {team}", place.after(item), item=item, undo=place.url("undo", item.id))


@page(Role.AGENT, "POST")
def change_state(request: PageRequest, item_id: int) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    if (state := request.POST.get("state", "")) not in _STATES:
        raise DeskError("A message can be open, waiting or closed.")
    with undoable(request.office, item, request.visitor.user):
        handling.put(request.office, item, request.visitor.user, Item.State(state))
    return (_stay if state == "open" else _finished)(request, place, item, _STATES[state])


@page(Role.AGENT, "POST")
def assign(request: PageRequest, item_id: int) -> HttpResponse:
    place, item, wanted = Place(request), request.visitor.item(item_id), request.POST.get("user", "")
    assignee = next((each for each in colleagues(request, item) if str(each.id) == wanted), None)
    if wanted and not assignee:
        raise DeskError("That user cannot see this message. Move it to their team first.")
    with undoable(request.office, item, request.visitor.user):
        handling.assign(request.office, item, assignee)
    return _stay(request, place, item, f"Assigned the message to {assignee.name if assignee else 'nobody'}")


@page(Role.AGENT, "POST")
def add_note(request: PageRequest, item_id: int) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    if not (text := _text(request, "note").strip()):
        raise DeskError("The note has no text.")
    note = item.notes.create(author=request.visitor.user.login, text=text, moment=request.office.now())
    return _stay(request, place, item, "Added a note", place.url("remove_note", item.id, note.id), is_noted=True)


@page(Role.AGENT, "POST")
def remove_note(request: PageRequest, item_id: int, number: int) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    if not item.notes.filter(id=number, author=request.visitor.user.login).delete()[0]:
        raise Http404
    return _stay(request, place, item, "Removed a note", "")


@page(Role.AGENT, "POST")
def take_back(request: PageRequest, item_id: int) -> HttpResponse:
    """One's own step gives the right, since it may have moved the message out of sight."""
    place, user = Place(request), request.visitor.user
    if "stays" in request.POST and is_htmx(request):
        return _take_back_in_place(request, place, request.visitor.item(item_id))
    step = user.steps.filter(item__id=item_id).first()
    item = step.item if step else request.visitor.item(item_id)
    undo(request.office, item, user)
    return done(request, _UNDID, place.url("message", item.id), item=item)


@page(Role.AGENT, "POST")
def stop_reply(request: PageRequest, item_id: int) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    recall(request.office, item, request.visitor.user)
    return done(request, "Took the reply back", place.url("message", item.id), item=item)


def _take_back_in_place(request: PageRequest, place: Place, item: Item) -> HttpResponse:
    """The answer that the step put into the reply goes with it."""
    office, user = request.office, request.visitor.user
    typed, earlier, undone = _text(request, "text"), _text(request, "earlier"), draft_text(office, item) or ""
    undo(office, item, user)
    if "earlier" in request.POST:
        typed = undraft(typed, earlier, draft_text(office, item) or "", undone, signature_for(item, user))
    return _stay(request, place, item, _UNDID, "", text=typed)


def _attachments(request: PageRequest, item: Item) -> list[Attachment]:
    """Those kept from a reply that never left, and the new ones."""
    wanted, new = request.POST.getlist("kept"), request.FILES.getlist("files")
    kept = [file for key, file in files_by_key(item.replies.all() if wanted else []).items() if key in wanted]
    return kept + [Attachment.of(each.name or "", each.content_type or "", each.read()) for each in new]


def _text(request: PageRequest, name: str) -> str:
    if len(text := request.POST.get(name, "").replace("\r\n", "\n")) > _LONGEST_TEXT:
        raise DeskError(f"The text is longer than {_LONGEST_TEXT:,} characters. Shorten it.")
    return text


def _finished(request: PageRequest, place: Place, item: Item, what: str) -> HttpResponse:
    """A message is not finished while its verdict is due."""
    target = place.url("message", item.id) if item.audit == Item.Audit.DUE else place.after(item)
    return done(request, what, target, item=item, undo=place.url("undo", item.id))


def _stay(
    request: PageRequest, place: Place, item: Item, what: str, undo: str | None = None, **more: Any
) -> HttpResponse:
    record(request, what, item)
    if not is_htmx(request):
        return HttpResponseRedirect(place.url("message", item.id))
    fields = {"stays": "on"} | ({"earlier": _text(request, "text")} if "text" in more else {})
    toast = {"text": f"{what}.", "undo": place.url("undo", item.id) if undo is None else undo, "fields": fields}
    return _refreshed(request, item, toast, 200, **more)


def _refreshed(request: PageRequest, item: Item, toast: dict[str, Any], status: int, **more: Any) -> HttpResponse:
    response = render(request, "inbox/refresh.html", status, **panels(request, item), toast=toast, **more)
    response["HX-Retarget"], response["HX-Reswap"] = "#toasts", "innerHTML"
    return response
