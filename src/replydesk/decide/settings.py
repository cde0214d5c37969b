"""What an admin sets for a desk."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from replydesk.baselines.options import METHODS, Options
from replydesk.decide.promise import Terms
from replydesk.faq.theme.constants import ThemeConstants
from replydesk.playbook import LanguageCode


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    encoder: str = Field(
        default="auto", min_length=1, description='"auto", "fast", "none", a Hugging Face model or a model folder.'
    )
    screen: str = Field(
        default="auto", min_length=1, description='"auto", "transformer", "words", or a folder with its base model.'
    )
    fit: str = Field(
        default="auto", min_length=1, description='The fit check: "auto", "none", or a folder with its base model.'
    )
    languages: tuple[LanguageCode, ...] = Field(
        default=(), description='Such as ["en", "sv"]. Left empty, they are inferred from what you import.'
    )
    retriever: Literal["default", "theme"] = Field(
        default="default", description='How questions are looked up: "default", or "theme" for theme matching.'
    )
    learner: str = Field(default="default", description="Or one of the papers' methods, for answers, teams and acts.")
    forwarders: tuple[str, ...] = Field(
        default=(), description="Your own group addresses and forwarders. Mail through them is not taken for bulk."
    )
    precision: float = Field(default=0.95, ge=0.5, lt=1, description="The share of sent replies that must be right.")
    confidence: float = Field(
        default=0.95, ge=0.5, lt=1, description="How sure the desk must be of that before it sends."
    )
    audit_rate: float = Field(default=0.1, gt=0, le=1, description="The share of sendable messages that people check.")
    audit_days: float = Field(default=3, gt=0, le=365, description="After so long, an open audit counts as wrong.")
    sorting_threshold: float = Field(
        default=0.5, ge=0, le=1, description="A message whose team is less likely than this is marked for sorting."
    )
    placeholders: dict[str, str] = Field(default={}, description='phone = "123" fills {phone} in answers.')
    baseline: Options = Field(default=Options(), description="The options of the paper's method.")
    theme: ThemeConstants = Field(default=ThemeConstants(), description="The constants of theme matching.")

    @field_validator("learner")
    @classmethod
    def _is_a_method(cls, name: str) -> str:
        if name not in ("default", *METHODS):
            raise ValueError(f"choose default, or one of {', '.join(METHODS)}")
        return name

    @property
    def screen_model(self) -> str:
        """Without an encoder, nothing is downloaded."""
        if self.screen != "auto":
            return self.screen
        return "words" if self.encoder == "none" else "transformer"

    @property
    def checks_fit(self) -> bool:
        """A desk that does without the screen's download does without this one too."""
        return self.screen_model != "words" if self.fit == "auto" else self.fit != "none"

    @property
    def terms(self) -> Terms:
        return Terms(self.precision, self.confidence, self.audit_rate, timedelta(days=self.audit_days))

    def with_encoder(self, encoder: str) -> "Settings":
        """A model folder is named by its full path, so that the desk finds it from anywhere."""
        is_folder = encoder not in ("auto", "fast", "none") and Path(encoder).is_dir()
        name = str(Path(encoder).resolve()) if is_folder else encoder
        return self.model_copy(update={"encoder": name})
