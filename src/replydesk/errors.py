"""The one error that users are meant to see."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class DeskError(Exception):
    """Something that the user can put right. Its text is one line: where, what, and the remedy."""


def first_problem(error: "ValidationError") -> str:
    """Name the first field that failed validation, and why."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{field} is not a known key; check its spelling"
    if problem["type"] == "tuple_type":
        return f'{field} must be a list, such as ["one", "two"]'
    return f"{field}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")
