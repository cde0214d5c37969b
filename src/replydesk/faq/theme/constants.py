"""The scheme's seven constants, with the paper's values."""

from typing import Annotated

from pydantic import BaseModel, Field

Share = Annotated[float, Field(ge=0, le=1)]


class ThemeConstants(BaseModel, frozen=True, extra="forbid"):
    threshold: Share = Field(default=0.3, description="What the theme score and the relevance score must both exceed.")
    noun: Share = Field(default=1.0, description="The significance of a noun.")
    verb: Share = Field(default=0.8, description="The significance of a verb.")
    qualitative: Share = Field(default=0.5, description="The significance of an adjective or an adverb.")
    other: Share = Field(default=0.0, description="The significance of any other word.")
    partial_match: Share = Field(default=0.5, description="The value of a word that is one half of the other.")
    soundex_match: Share = Field(default=0.8, description="The value of a word with the same Soundex code.")
