"""The pages that only show: the lists, a message, and what is fetched for it."""

from typing import Any

from django.http import HttpResponse, HttpResponseRedirect

from replydesk.live.arrivals import message_of
from replydesk.live.choices import best_choices, find_choices, marked, similar_messages, title_of
from replydesk.live.conversation import conversation, files_by_key
from replydesk.live.drafting import first_draft
from replydesk.live.feedback import obstacle_to_replying
from replydesk.live.letters import reply_address
from replydesk.live.queues import PAGE_SIZE
from replydesk.live.reasons import reasons_for
from replydesk.live.sms import segments
from replydesk.records import Flag
from replydesk.records.flags import ALERTING
from replydesk.store.models import Item, Pass, Role, User
from replydesk.web.pages.gate import page
from replydesk.web.pages.inbox.files import original_html
from replydesk.web.pages.inbox.place import Place
from replydesk.web.pages.rendering import render
from replydesk.web.pages.visitor import PageRequest, Visitor


@page(Role.AGENT)
def inbox(request: PageRequest) -> HttpResponse:
    place, playbook = Place(request), request.office.desk.playbook
    items, has_more = place.queues.page(place.queue)
    return render(
        request,
        "inbox/list.html",
        place=place,
        items=items,
        has_more=has_more,
        skipped=(place.queue.page - 1) * PAGE_SIZE,
        sizes=place.queues.sizes_by_state(place.queue) if place.queue.has_states else {},
        team_of=playbook.successor,
        flag_of=_first_flag,
    )


def _first_flag(item: Item) -> Flag:
    """Without its sentence, since a list reads no decisions."""
    is_sure = item.priority == Item.Priority.ALERT if item.category in ALERTING else item.is_grave
    return Flag(item.category or "", "", is_sure)


@page(Role.AGENT)
def message(request: PageRequest, item_id: int) -> HttpResponse:
    office, item = request.office, request.visitor.item(item_id)
    draft, recipient = first_draft(office, item, request.visitor.user), reply_address(item)
    return render(
        request,
        "inbox/message.html",
        **panels(request, item),
        draft=draft,
        kept_files=files_by_key([draft.unsent] if draft.unsent else []),
        recipient=recipient,
        obstacle=obstacle_to_replying(office, item, recipient),
        segments=segments(draft.text),
    )


def panels(request: PageRequest, item: Item) -> dict[str, Any]:
    """What the parts of a message's page need, all but the reply box."""
    office, visitor, playbook = request.office, request.visitor, request.office.desk.playbook
    message = message_of(office, item)
    return {
        "place": Place(request),
        "item": item,
        "message": message,
        "has_html": bool(original_html(item, message)),
        "pieces": marked(request.office, item),
        "talk": conversation(office, item, visitor.items),
        "choices": best_choices(office, item),
        "similar": similar_messages(office, item, visitor.items, sees_all=visitor.teams is None),
        "reasons": reasons_for(item),
        "team": playbook.successor(item.team),
        "colleagues": colleagues(request, item),
        "names": dict(office.client.users.values_list("login", "name")),
        "title_of": lambda id_: title_of(playbook, id_, item.language),
    }


def colleagues(request: PageRequest, item: Item) -> list[User]:
    """Those who may see the item."""
    users = request.office.client.users.filter(is_active=True).order_by("name")
    reach = ((each, Visitor(request.office, Pass(user=each)).teams) for each in users)
    return [user for user, teams in reach if teams is None or item.team in teams]


@page(Role.AGENT)
def neighbour(request: PageRequest, item_id: int, backwards: bool = False) -> HttpResponse:
    place, item = Place(request), request.visitor.item(item_id)
    found = place.queues.neighbour(place.queue, item, backwards=backwards)
    return HttpResponseRedirect(place.url("message", found) if found else place.url("inbox"))


@page(Role.AGENT)
def answer_choices(request: PageRequest, item_id: int) -> HttpResponse:
    item = request.visitor.item(item_id)
    found = find_choices(request.office, item, request.GET.get("find", ""))
    return render(request, "inbox/found_answers.html", item=item, choices=found)


@page(Role.AGENT)
def team_choices(request: PageRequest, item_id: int) -> HttpResponse:
    """Fetched only when wanted, since it waits for the desk. The desk's own guesses come first."""
    office, item, wanted = request.office, request.visitor.item(item_id), request.GET.get("find", "").casefold()
    guesses = {each["id"]: each["score"] for each in (item.decision or {}).get("teams", ())}
    teams = {*office.desk.teams, *office.config.folders.teams}
    found = [each for each in teams if wanted.strip() in each.casefold()]
    found.sort(key=lambda each: (each == item.team, -guesses.get(each, 0), each.casefold()))
    return render(request, "inbox/found_teams.html", item=item, teams=found)


@page(Role.AGENT, "POST")
def sms_length(request: PageRequest) -> HttpResponse:
    """A POST only to keep the text out of the address."""
    text = request.POST.get("text", "").replace("\r\n", "\n").strip()
    return render(request, "inbox/length.html", segments=segments(text))
