"""The `pretrain` command."""

from pathlib import Path
from typing import Annotated

import typer

from replydesk.cli.options import SOURCE_HELP, Columns, reader
from replydesk.errors import DeskError


def pretrain(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The folder of vectors.")],
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help=f"{SOURCE_HELP} Or a .txt file.")],
    column: Columns = None,
) -> None:
    """Train paragraph vectors for the method of that name. They need no labels."""
    from replydesk.baselines.paragraphs.pretraining import pretrain
    from replydesk.cli.terminal import count, say
    from replydesk.decide.settings import Settings
    from replydesk.files import decode
    from replydesk.progress import working

    texts: list[str] = []
    for source in sources:
        if source.suffix.lower() == ".txt":
            texts += filter(str.strip, decode(source.read_bytes()).splitlines())
        else:
            texts += (message.content for message in reader(column, Settings()).messages(source))
    with working("Training"):
        counts = pretrain(texts, out)
    if not counts:
        raise DeskError(f"{sources[0]}: no text is clearly in a language. Name sources with more text.")
    say(f"Wrote {out}. " + "; ".join(f"{language}: {count(number, 'text')}" for language, number in counts.items()))
