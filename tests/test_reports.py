"""The pages that `evaluate`, `replay` and `compare` write."""

import subprocess
import sys
from pathlib import Path

import flows
import pytest
from bs4 import BeautifulSoup

from replydesk import Settings, demo
from replydesk.cli.course import replay_report
from replydesk.evaluate.replay import Course, ReplayTally
from replydesk.report.axes import axes_of, round_axis
from replydesk.report.blocks import Bar, BarPlot, Facts, Line, LinePlot, Note, Point, Report, Table
from replydesk.report.page import render

MARKUP = '"></title></desc></svg><script>alert(1)</script>{{ 7 * 7 }}'


def read(html):
    """Whatever a page shows, it needs nothing else, and its plots can be read without seeing them."""
    page = BeautifulSoup(html, "lxml")
    assert not page.select("script, link, img, iframe, [src], [href]")
    assert "url(" not in html
    assert all(plot.title.text and plot.desc.text.strip() for plot in page.select("svg[role=img]"))
    return page


def headings(page):
    return [each.text for each in page.select("h2")]


@pytest.fixture
def sample(run):
    run("init", "desk", "--encoder", "none")
    run("import", "desk", demo.PLAYBOOK)


def test_users_text_stays_text():
    blocks = [
        Facts(MARKUP, {MARKUP: MARKUP}),
        Note(MARKUP),
        Table(MARKUP, [MARKUP], [[MARKUP]], note=MARKUP),
        BarPlot(MARKUP, MARKUP, [Bar(MARKUP, 0.5, 0.1)]),
        LinePlot(MARKUP, MARKUP, MARKUP, [Line(MARKUP, [Point(0, 1)])] * 2, steps=[MARKUP]),
    ]
    page = read(render(Report(MARKUP, MARKUP, blocks)))
    assert {page.select_one(each).text for each in ("h1", "dd", "td", "li", "svg text")} == {MARKUP}


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [(0, 1, "0 0.2 0.4 0.6 0.8 1"), (0.83, 0.97, "0.8 0.85 0.9 0.95 1"), (0, 13_000, "0 5,000 10,000 15,000")],
)
def test_axes_have_round_ticks(low, high, ticks):
    assert list(round_axis(low, high).ticks.values()) == ticks.split()


@pytest.mark.parametrize("share", [0, 0.04, 0.95, 1])
def test_a_single_point_gets_an_axis_of_shares(share):
    _, up = axes_of(LinePlot("", "", "", [Line("", [Point(0, share)])]))
    assert 0 <= up.low <= share <= up.high <= 1


def test_the_evaluation_has_the_terminals_tables_and_no_messages(run, sample):
    out = run("evaluate", "desk", demo.INBOX, "--report", "a.html").out
    page = read(Path("a.html").read_text())
    plots = [each.title.text for each in page.select("svg[role=img]")]
    assert plots == ["Precision against recall", "Reliability of the scores", "F per answer"]
    assert "Error classes" in headings(page)
    assert all(title in out for title in headings(page) if title not in plots)
    assert "five weeks ago" in demo.INBOX.read_text()
    assert "five weeks ago" not in page.text


def test_teams_and_acts_are_evaluated_without_answers(run, table):
    rows = [("Please send my invoice.", "billing", "Request"), ("The printer is in the hall.", "it", "none")]
    run("init", "desk", "--encoder", "none")
    run("import", "desk", source := table("a.csv", ("text", "team", "acts"), *rows))
    (figures,) = run("evaluate", "desk", source, "--json", "--report", "a.html").lines
    assert (figures["messages"], figures["teams"]["accuracy"], figures["acts"]["labels"]["request"]["f"]) == (0, 1, 1)
    assert headings(read(Path("a.html").read_text())) == ["F per team", "Teams", "F per act", "Acts"]


def test_a_replay_that_sends_nothing_plots_no_precision(run, table):
    rows = [(each.message.text, "|".join(each.answers) or "none", "cards") for each in flows.flow(50)]
    source = table("flow.csv", ("text", "label", "team"), *rows)
    assert len(run("replay", source, "--encoder", "none", "--json", "--report", "a.html").lines) == 50
    assert headings(read(Path("a.html").read_text())) == ["Share sent", "Right team"]


def test_the_precision_of_a_replay_is_plotted_against_the_promise():
    course = Course(50)
    course.stretches = [ReplayTally(messages=25), ReplayTally(messages=25, sent=10, sent_right=9, sent_wrong=1)]
    plot = read(render(replay_report(course, Settings(), "flow.csv"))).select("svg[role=img]")[1]
    assert "Measured: 0.900 at 50. Promised: 0.950 at 0, 0.950 at 50." in " ".join(plot.desc.text.split())


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, replydesk.cli.app, replydesk.cli.terminal; print({'jinja2', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
