"""Reads mail, saved as `.eml` or as Outlook's `.msg`."""

import base64
import email
import email.policy
import email.utils
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from engine.materials.files.found import Found
from engine.materials.files.limits import MIB, suffix_of
from engine.text.plain import clean, clip, decode
from engine.text.secrets import redact

Attachment = tuple[str, bytes, str | None]  # its name, its content and its charset
COMPOUND = b"\xd0\xcf\x11\xe0"
_LEAD = b"\xef\xbb\xbf \r\n"
_OUTLOOK_HTML = (0x1013, 0x0102)  # PidTagHtml, as bytes
_OUTLOOK_RTF = (0x1009, 0x0102)  # PidTagRtfCompressed
_SMTP_ADDRESS = (0x39FE, 0x001F)  # PidTagSmtpAddress
_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_REPORTS = ("message/delivery-status", "message/disposition-notification", "text/rfc822-headers")
_BODIES = ("text/plain", "text/html")


def header_names(data: bytes) -> set[bytes]:
    """The names of the mail headers with which the data begins, in lower case."""
    lines = takewhile(bool, data[:MIB].lstrip(_LEAD).splitlines())
    return {line.partition(b":")[0].lower() for line in lines if b":" in line}


def is_mail(name: str, data: bytes) -> bool:
    if data.startswith(COMPOUND):
        return suffix_of(name) == ".msg"
    return suffix_of(name) == ".eml" or header_names(data) >= {b"mime-version", b"content-type"}


def add_mail(found: Found, data: bytes) -> list[Attachment]:
    """Adds a mail's headers and body. Returns its attachments, with the pictures in its body last."""
    from engine.materials.files.pages import page_text

    if data.startswith(COMPOUND):
        from aspose.email_foss import cfb, msg

        data = _as_eml(found, msg.MsgDocument.from_reader(msg.MsgReader(cfb.CFBReader(data))))
    message = email.message_from_bytes(data.lstrip(_LEAD), policy=email.policy.default)
    texts = ["\n".join(f"{key}: {message[key]}" for key in _HEADERS if message[key])]
    attachments: list[Attachment] = []
    pictures: list[Attachment] = []
    for part in _parts(message):
        content = b"".join(map(bytes, part.get_payload())) if part.is_multipart() else part.get_payload(decode=True)
        if part.is_multipart() and part["Content-Transfer-Encoding"] == "base64":
            content = base64.b64decode(content)
        charset = part.get_content_charset()
        if part.get_content_type() in (*_BODIES, *_REPORTS) and not (part.is_attachment() or part.get_filename()):
            text = found.decoded(content, charset) if content else ""
            texts.append(page_text(found, text) if part.get_content_subtype() == "html" else text.strip())
            continue
        if not (content or part.get_filename()):  # as when a bounce quotes only a mail's headers
            continue
        name = redact(clean(part.get_filename() or f"part {len(texts)}"))[0]
        ending = ".eml" if part.get_content_type() == "message/rfc822" else suffix_of(name)[:8]
        if not (title := found.title(clip(name, 80))).lower().endswith(ending):
            title += ending
        is_inline = part.get_content_maintype() == "image" and part["Content-ID"]
        (pictures if is_inline else attachments).append((title, content, charset))
        texts.append(f"[Attached: {name}]")
    found.text("\n\n".join(filter(None, texts)))
    return attachments + pictures


def _parts(part: Any) -> Iterator[Any]:
    """Yields a mail's parts. Of several versions of one text, it yields the one that a mail program shows."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        children = list(filter(_is_a_body, children))[-1:]
    for child in children:
        yield from _parts(child)


def _is_a_body(part: Any) -> bool:
    return bool(part.is_multipart() or (part.get_content_type() in _BODIES and part.get_payload().strip()))


def _as_eml(found: Found, document: Any) -> bytes:
    """Converts an Outlook message to the standard format."""
    from aspose.email_foss import msg

    message = msg.MapiMessage.from_msg_document(document)
    if not message.unicode_strings:
        found.note("material.old_mail")
    if page := message.get_property_value(*_OUTLOOK_HTML):  # the library takes it for UTF-8
        message.body_html = decode(page)
    elif not message.body_html and (packed := message.get_property_value(*_OUTLOOK_RTF)):
        _set_formatted_body(found, message, packed)
    if not (message.body or message.body_html):
        found.note("material.no_body")
    for attachment in list(message.attachments):
        if attachment.is_embedded_message and (storage := attachment.custom_storage):
            # The library sets aside a mail inside a mail, whose header is 8 bytes shorter than it expects.
            properties = storage.find_stream(msg.PROPERTY_STREAM_NAME)
            properties.data = properties.data[:24] + bytes(8) + properties.data[24:]
            inner = _as_eml(found, msg.MsgDocument(root=storage))
            message.attachments.remove(attachment)
            message.add_attachment(f"{attachment.filename}.eml", inner, mime_type="application/octet-stream")
    mail = message.to_email_message()
    # The library prefers the headers that the mail travelled with, but Outlook shows what it has stored.
    shown = {"Subject": message.subject}
    for kind, key in enumerate(("To", "Cc", "Bcc"), 1):
        people = [_recipient(each) for each in message.recipients if each.recipient_type == kind]
        shown[key] = ", ".join(filter(None, people))
    for key, value in shown.items():
        if value:
            del mail[key]
            mail[key] = " ".join(value.split())
    return bytes(mail)


def _set_formatted_body(found: Found, message: Any, packed: bytes) -> None:
    """Makes HTML of a body that is kept as RTF. Its plain copy has no tables, and keeps struck-out words."""
    from compressed_rtf import decompress

    from engine.materials.files.office import other_html
    from engine.materials.files.rtf import wrapped_html

    try:
        rtf = decompress(packed)
    except Exception:  # the library raises no narrower kind
        found.note("material.plain_copy")
        return
    head = rtf[:200]
    if b"\\fromhtml" in head:
        message.body_html = wrapped_html(rtf)
    elif b"\\fromtext" not in head:
        found.note("material.rich_text_mail")
        message.body_html = other_html(found, rtf, "rtf")


def _recipient(person: Any) -> str:
    smtp = person.properties.get(*_SMTP_ADDRESS)  # within Exchange, the other address is a directory's path
    address: str = (smtp and smtp.value) or person.email_address or ""
    if person.display_name in (None, "", address):
        return address
    return f'"{email.utils.quote(person.display_name)}"' + (f" <{address}>" if "@" in address else "")
