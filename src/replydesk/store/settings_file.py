"""A client's settings file."""

from pathlib import Path

from pydantic import ValidationError

from replydesk.decide.settings import Settings
from replydesk.errors import DeskError, first_problem
from replydesk.files import read_toml

_FOR_EXPERIMENTS = ("learner", "baseline", "retriever", "theme")


def read_settings(path: Path) -> Settings:
    try:
        settings = Settings.model_validate(read_toml(path))
    except ValidationError as error:
        raise DeskError(f"{path}: {first_problem(error)}.") from None
    except OSError as error:
        raise DeskError(f"{path}: {error.strerror}. Put it back; an empty file gives the defaults.") from None
    if folder := settings.baseline.vectors:
        baseline = settings.baseline.model_copy(update={"vectors": path.parent / folder.expanduser()})
        return settings.model_copy(update={"baseline": baseline})
    return settings


def write_settings(settings: Settings, path: Path) -> None:
    import tomlkit

    document = tomlkit.document()
    for name, value in settings.model_dump(mode="json", exclude_none=True).items():
        if name in _FOR_EXPERIMENTS and getattr(settings, name) == Settings.model_fields[name].default:
            continue
        document.add(tomlkit.comment(Settings.model_fields[name].description or ""))
        document.add(name, value)
        document.add(tomlkit.nl())
    path.write_text(tomlkit.dumps(document).replace("\n\n[", "\n[").rstrip() + "\n", encoding="utf-8")
