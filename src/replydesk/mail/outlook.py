"""Takes an Outlook .msg file apart."""

from email.utils import format_datetime

from replydesk.files import decode
from replydesk.mail.body import ENCRYPTED
from replydesk.mail.html import html_text
from replydesk.mail.mime import Mail, read_headers, read_mime
from replydesk.records import Attachment

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# Property ids, from [MS-OXPROPS].
_TRANSPORT_HEADERS, _HTML, _MESSAGE_ID, _REFERENCES, _IN_REPLY_TO = 0x007D, 0x1013, 0x1035, 0x1039, 0x1042
_SENDER_SMTP_ADDRESS, _AUTHOR_SMTP_ADDRESS, _DISPLAY_NAME = 0x5D01, 0x5D02, 0x3001


def read_outlook(raw: bytes) -> Mail:
    from oxmsg import Message

    item = Message.load(raw)

    def text(id_: int) -> str:
        return (item.properties.str_prop_value(id_) or "").rstrip("\0")

    # Mail that never left Exchange has no Internet header, only properties.
    properties = {
        "from": text(_AUTHOR_SMTP_ADDRESS) or text(_SENDER_SMTP_ADDRESS) or item.sender,
        "to": ", ".join(each.email_address for each in item.recipients),
        "date": item.sent_date and format_datetime(item.sent_date),
        "message-id": text(_MESSAGE_ID),
        "references": text(_REFERENCES),
        "in-reply-to": text(_IN_REPLY_TO),
    }
    header = text(_TRANSPORT_HEADERS).removeprefix("Microsoft Mail Internet Headers Version 2.0").lstrip()
    headers = {name: value for name, value in properties.items() if value} | read_headers(header.encode())
    mail = Mail(headers | {"subject": item.subject, "x-outlook-class": item.message_class})
    for each in item.attachments:
        name = each.file_name or each.properties.str_prop_value(_DISPLAY_NAME) or ""
        mail.attachments.append(Attachment.of(name, each.mime_type or "", each.file_bytes or b""))

    message_class = item.message_class.lower()
    if ".smime.multipartsigned" in message_class and mail.attachments:
        signed = read_mime(mail.attachments[0].content or b"")
        mail.texts, mail.attachments = signed.texts, signed.attachments
    elif ".smime" in message_class:
        mail.problem = ENCRYPTED
    elif (item.body or "").strip():
        mail.texts = [item.body or ""]
    elif html := item.properties.binary_prop_value(_HTML):
        mail.texts = [html_text(decode(html, item.properties.body_encoding))]
    else:
        mail.texts = [html_text(text(_HTML))]
    return mail
