"""A client's `channels.toml`: its addresses, its connections, and the limits on what it sends."""

import re
import ssl
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    model_validator,
)

from replydesk.errors import DeskError, first_problem
from replydesk.files import read_toml
from replydesk.live.addresses import is_address
from replydesk.playbook import LanguageCode
from replydesk.store.desk import settings_path
from replydesk.store.secret import Secret, in_desk_folder

EventName = Literal["decided", "answered", "changed", "reply"]

NO_ALERTS = (
    "Alerts reach the log alone, so nobody is told when a message shows a risk to life or a safety hazard. "
    "Name a mail address or a webhook under [alerts] in the channels."
)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


def plain_address(written: str) -> str:
    if not is_address(written):
        raise ValueError("write a bare address, such as support@example.org")
    return written


def _url(written: str) -> str:
    url = HttpUrl(written)
    if url.scheme != "https" and not is_loopback(url.host or ""):
        raise ValueError("it must begin with https://, unless the server is on this machine")
    return written


def _origin(written: str) -> str:
    if not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d+)?/?", written):
        raise ValueError("write a site without a path or a wildcard, such as https://www.example.org")
    return _url(written).rstrip("/")


Address = Annotated[str, AfterValidator(plain_address)]
Url = Annotated[str, AfterValidator(_url)]
File = Annotated[Path, AfterValidator(in_desk_folder)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class OAuth(_Section):
    """With a refresh token, that is the grant; without one, the client's credentials are."""

    token_url: Url
    client_id: str
    client_secret: Secret
    refresh_token: Secret | None = None
    scope: str = ""


class _Remote(_Section):
    ca_file: File | None = None

    def tls(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise DeskError(f"{self.ca_file}: {error.strerror}. Name a PEM file as ca_file.") from None


class Server(_Remote):
    host: str
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["tls", "starttls", "none"] = "tls"
    user: str = ""
    password: Secret | None = None
    oauth: OAuth | None = None

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError('security = "none" is only for a server on this machine')
        return self


class Graph(_Remote):
    tenant: str
    client_id: str
    client_secret: Secret
    mailbox: Address
    login_url: Url = "https://login.microsoftonline.com"
    api_url: Url = "https://graph.microsoft.com/v1.0"


class Folders(_Section):
    """Paths are written with "/". Drafts and Sent are those that the server marks so, unless they are named."""

    inbox: str = "INBOX"
    drafts: str = ""
    sent: str = ""
    teams: dict[str, str] = {}
    """The folder of each team. The mail of a team without one stays in the inbox."""
    audit: str = "Audit"
    right: str = "Right"
    wrong: str = "Wrong"
    attention: str = "Attention"
    deliver_unanswered: bool = True
    """Put what came another way, and needs a person, into the mailbox."""


class Twilio(_Section):
    account: str
    token: Secret
    number: str
    url: Url
    """The webhook's address as Twilio has it, since that is part of what it signs."""
    api_url: Url = "https://api.twilio.com"


class Webhook(_Section):
    url: Url
    secret: Secret
    events: tuple[EventName, ...] = ("decided", "answered", "changed")


class Oidc(_Remote):
    issuer: Url
    """Exactly as the provider's tokens name it."""
    client_id: str
    client_secret: Secret


class Limits(_Section):
    """For automatic replies."""

    per_recipient: int = Field(default=2, ge=1, description="In 24 hours.")
    per_hour: int = Field(default=200, ge=1)
    stale_hours: float = Field(default=24, gt=0, le=24 * 30)
    outbox_seconds: float = Field(default=60, ge=0, le=3600)
    sms_segments: int = Field(default=3, ge=1, le=10)


class Alerts(_Section):
    mail: tuple[Address, ...] = ()
    webhook: Secret | None = None
    """The URL of a chat's webhook is all that it takes to write there."""
    waiting_hours: float = Field(default=48, gt=0)
    silent_hours: float = Field(default=72, gt=0)


class ContactForm(_Section):
    enabled: bool = False
    privacy: dict[LanguageCode, str] = {}
    """The organisation's own notice. It follows the built-in one."""
    privacy_url: Url | dict[LanguageCode, Url] = {}
    origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()
    """The sites that may embed it."""


class Config(_Section):
    addresses: tuple[Address, ...] = ()
    """The desk's own. Replies come from the one that was written to, or else from the first."""
    name: str = Field(default="", pattern=r"^[^\r\n]*$")
    forms: dict[Address, str] = {}
    """For each address that a web form mails from, the header that names the customer."""
    retention_days: int | None = Field(default=None, ge=1)
    imap: Server | None = None
    graph: Graph | None = None
    folders: Folders = Folders()
    smtp: Server | None = None
    twilio: Twilio | None = None
    webhooks: tuple[Webhook, ...] = ()
    contact_form: ContactForm = ContactForm()
    oidc: Oidc | None = None
    limits: Limits = Limits()
    alerts: Alerts = Alerts()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.imap and self.graph:
            raise ValueError("a client has one mailbox: keep imap or graph")
        if (self.has_mailbox or self.smtp) and not self.addresses:
            raise ValueError("mail needs the desk's own addresses")
        if self.alerts.mail and not self.can_send("mail"):
            raise ValueError("alerts by mail need [smtp] or [graph]")
        if {each.lower() for each in self.alerts.mail} & {each.lower() for each in self.addresses}:
            raise ValueError("alerts must go to an address outside the desk, whose failure they report")
        if len([each for each in self.webhooks if "reply" in each.events]) > 1:
            raise ValueError('only one webhook can take "reply", or customers would be answered twice')
        return self

    @property
    def has_mailbox(self) -> bool:
        return bool(self.imap or self.graph)

    @property
    def has_alerts(self) -> bool:
        return bool(self.alerts.mail or self.alerts.webhook)

    @property
    def reply_webhook(self) -> Webhook | None:
        return next((each for each in self.webhooks if "reply" in each.events), None)

    def can_send(self, way: str) -> bool:
        return bool({"mail": self.smtp or self.graph, "sms": self.twilio, "webhook": self.reply_webhook}[way])


def config_path(folder: Path, client: str) -> Path:
    path = settings_path(folder, client)
    return path.with_name(path.name.replace("settings", "channels", 1))


def read_config(path: Path) -> Config:
    """A desk without the file has the API alone."""
    return checked_config(read_toml(path) if path.exists() else {}, path)


def checked_config(content: dict[str, Any], path: Path) -> Config:
    """Relative paths start at the desk's folder."""
    try:
        return Config.model_validate(content, context=path.parent.resolve())
    except ValidationError as error:
        raise DeskError(f"{path}: {first_problem(error)}.") from None
