"""The dashboard itself."""

from typing import Any

from django.http import HttpResponse
from markupsafe import Markup

from replydesk.decide.review import Review
from replydesk.live.discovery.proof import awaiting_verdict
from replydesk.live.figures import condition
from replydesk.live.figures.backlog import backlog
from replydesk.live.figures.flow import Flow, deflections, disagreements
from replydesk.live.figures.period import ENOUGH, Period, Share, day_name
from replydesk.live.figures.precision import audited
from replydesk.live.figures.prospects import ordered_answers, prospects
from replydesk.live.figures.screening import flagged, marked
from replydesk.report.axes import share_axis
from replydesk.report.blocks import Line, LinePlot, Point
from replydesk.report.page import render_plot
from replydesk.store.models import Item, Role
from replydesk.store.models.outcomes import WAITS
from replydesk.web.pages.dashboard.periods import CHOICES, chosen_period
from replydesk.web.pages.gate import page
from replydesk.web.pages.rendering import render
from replydesk.web.pages.visitor import PageRequest

PATIENCE = 0.1
"""Seconds to wait for a desk that is learning. The stop switch must not wait with it."""
_ANSWERS_SHOWN, _MESSAGES_SHOWN = 20, 5


@page(Role.EDITOR)
def overview(request: PageRequest) -> HttpResponse:
    office, period = request.office, chosen_period(request)
    ids = ordered_answers(office.desk.playbook)[:_ANSWERS_SHOWN]
    review = office.desk.review(ids, office.now(), PATIENCE)
    return render(
        request,
        "dashboard/overview.html",
        period=period,
        choices=CHOICES,
        enough=ENOUGH,
        review=review,
        has_past_audit=bool(awaiting_verdict(office)),
        prospects=list(prospects(office, review, ids)) if review else [],
        **(_precision(request, review, period) if review else {"precision": None}),
        **_flow(request, period),
        **_present(request, period),
    )


def _flow(request: PageRequest, period: Period) -> dict[str, Any]:
    flow = Flow(request.office.client, period)
    steps = {each: flow.automated(each) for each in period.split(CHOICES[period.days].step)}
    shadow = flow.shadow()
    differing = sum(each.other for each in shadow.values())
    return {
        "automated": flow.automated(period),
        "steps": steps,
        "automated_plot": _automated_plot(steps),
        "routing": flow.routing(),
        "waits": flow.waits(),
        "wait_limits": WAITS,
        "half_within": flow.half_within(),
        "shadow": shadow,
        "differing": differing,
        "disagreements": disagreements(request.visitor.items, period)[: min(differing, _MESSAGES_SHOWN)],
        "flagged": flagged(request.office.client, period),
        "marked": marked(request.office.client, period),
        "deflected": deflections(request.office.client, period),
    }


def _automated_plot(steps: dict[Period, Share]) -> Markup | None:
    """A step with too few messages has no point."""
    points = [Point(at, each.value) for at, each in enumerate(steps.values()) if each.value is not None]
    names = [day_name(each.first) for each in steps]
    plot = LinePlot("Share answered automatically", "Date", "Share", [Line("Automated", points)], "", names, True)
    return Markup(render_plot(plot)) if len(points) > 1 else None


def _precision(request: PageRequest, review: Review, period: Period) -> dict[str, Any]:
    settings = request.office.desk.settings
    parts = dict.fromkeys([*period.split(CHOICES[period.days].audit_step), period])
    found = {part: each for part in parts if (each := audited(review.checks, part, settings.confidence))}
    lowest = min([settings.precision, *(each.low for each in found.values())])
    return {"precision": found.get(period), "estimates": found, "precision_axis": share_axis(min(lowest, 0.9))}


def _present(request: PageRequest, period: Period) -> dict[str, Any]:
    office = request.office
    aside = request.visitor.items.filter(state=Item.State.OPEN, problem__gt="")
    aside_ids = sorted(aside.values_list("id", flat=True), reverse=True)
    return {
        "backlog": backlog(office),
        "parts": list(condition.parts(office)),
        "arrivals": condition.last_arrivals(office),
        "outbox": condition.outbox(office, period),
        "aside": request.visitor.items.filter(id__in=aside_ids[:_MESSAGES_SHOWN]).order_by("-id"),
        "aside_count": len(aside_ids),
    }
