"""Lays out the results of `compare --kappa`."""

from replydesk.compare.agreement import Agreement
from replydesk.report.blocks import Bar, BarPlot, Block, Facts, Report, Table, figure

_MOST_BARS = 15


def agreement_report(agreement: Agreement, source: str, first: str, second: str) -> Report:
    labels = agreement.labels.items()
    bars = sorted((Bar(name, each.kappa) for name, each in labels if each.kappa is not None), key=lambda bar: bar.value)
    rows = [
        (name, f"{each.first:,}", f"{each.second:,}", f"{each.both:,}", figure(each.kappa)) for name, each in labels
    ]
    values = {
        "Rows labelled in both": f"{agreement.rows:,}",
        "Labelled alike": figure(agreement.same),
        "Cohen's kappa": figure(agreement.kappa),
    }
    blocks: list[Block] = [
        BarPlot("Kappa per label", "Kappa", bars[:_MOST_BARS], "The weakest first. 0 is chance, 1 full agreement."),
        Table("Agreement per label", ["Label", first, second, "Both", "Kappa"], rows),
        Facts("Summary", values),
    ]
    return Report("Agreement", f"Between the columns {first} and {second} of {source}", blocks)
