"""Mail, with its attachments."""

from email.message import EmailMessage

import compressed_rtf
import pytest
from aspose.email_foss.msg import PROPERTY_STREAM_NAME, MapiMessage, MsgWriter

from engine.materials.files import limits
from engine.materials.files.formats import parse
from engine.materials.uploads import Upload, read_uploads
from engine.text.words import Refusal, Words
from tests.files import pdf, picture

HEAD = "From: bo@birch.test\nTo: ana@team.test\nDate: Mon, 04 May 2026 09:00:00 +0000\nSubject: Möbel"


def mail(body="Der Preis beträgt 900 €.", **options):
    message = EmailMessage()
    for line in HEAD.splitlines():
        key, value = line.split(": ")
        message[key] = value
    message.set_content(body, **options)
    return message


def read(name, data):
    materials = parse(name, data)
    return {each.title: each.text for each in materials.sources}, " ".join(map(Words().text, materials.notes))


@pytest.mark.parametrize("name", ["a.eml", "saved"])
@pytest.mark.parametrize(("cte", "charset"), [("quoted-printable", "utf-8"), ("base64", "cp1252"), ("8bit", "utf-8")])
def test_a_mail_gives_its_headers_and_body(name, cte, charset):
    assert read(name, bytes(mail(cte=cte, charset=charset))) == ({name: f"{HEAD}\n\nDer Preis beträgt 900 €."}, "")


def test_pasted_headers_are_not_taken_for_mail():
    text = "Content-Type: application/json\nRetry-After: 30\n\n{}"
    assert read("reply.txt", text.encode())[0] == {"reply.txt": text}


def test_the_version_that_its_sender_saw_is_read():
    message = mail("It costs 70 55.")
    message.add_alternative("<p>It costs <s>70</s> 55.</p>", subtype="html")
    texts, notes = read("a.eml", bytes(message))
    assert texts["a.eml"] == f"{HEAD}\n\nIt costs 55." and "Struck-out" in notes


async def test_each_attachment_is_a_file_of_its_own_or_a_note():
    message = mail()
    files = {
        "prices.csv": b"item,fee\ndesk,40\nlamp,5",
        "terms.pdf": pdf(b"BT /F 12 Tf 9 99 Td (Net 30.) Tj ET"),
        "broken.pdf": b"%PDF-1.7 and nothing more",
        "desk.png": picture(),
    }
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    materials = await read_uploads([Upload("a.eml", bytes(message))])
    _, table, terms, image = materials.sources
    assert (table.title, table.table, image.origin) == ("a.eml · prices.csv", True, "image") and "Net 30." in terms.text
    assert "a.eml · broken.pdf could not be read" in " ".join(map(Words().text, materials.notes))


async def test_even_a_small_mail_is_read_under_the_limits(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", 0)
    with pytest.raises(Refusal, match="MiB of memory"):
        await read_uploads([Upload("a.eml", bytes(mail()))])


def test_mail_within_mail_is_read_only_so_far():
    message = mail("The innermost.")
    for _ in range(limits.MOST_FILES + 1):
        inner, message = message, mail("See below.")
        message.add_attachment(inner)
    texts, notes = read("a.eml", bytes(message))
    assert len(texts) == limits.MOST_FILES + 1 and "innermost" not in str(texts)
    assert "Only the first 10 attachments of a.eml" in notes


def test_an_outlook_message_gives_its_body_attachments_and_the_mail_inside_it():
    message = MapiMessage.from_email_message(mail())
    page = '<meta charset="windows-1252"><p>Der Preis für die Büromöbel beträgt 900 €.</p>'
    message.set_property(0x1013, 0x0102, page.encode("cp1252"))
    message.add_attachment("terms.txt", b"Net 30.")
    message.add_embedded_message_attachment(MapiMessage.create("Earlier", "It was 800."), filename="Earlier")
    document = message.to_msg_document()
    # Outlook gives an inner message a header of 24 bytes ([MS-OXMSG]), where this library writes 32.
    (inner,) = [each for storage in document.root.storages for each in storage.storages]
    properties = inner.find_stream(PROPERTY_STREAM_NAME)
    properties.data = properties.data[:24] + properties.data[32:]
    texts, notes = read("a.msg", MsgWriter.to_bytes(document))
    for wanted in ("bo@birch.test", "ana@team.test", "04 May 2026", "Subject: Möbel", "Büromöbel beträgt 900 €."):
        assert wanted in texts["a.msg"]
    assert texts["a.msg · terms.txt"] == "Net 30." and "It was 800." in texts["a.msg · Earlier.eml"] and not notes


def outlook(rtf, damage=b""):
    """A message whose formatted body is kept only as RTF, as Outlook does with most."""
    message = MapiMessage.from_email_message(mail("Desk\n900\n40"))
    message.set_property(0x1009, 0x0102, damage + compressed_rtf.compress(rtf))
    return read("a.msg", message.to_bytes())


def test_an_outlook_message_is_read_from_the_html_in_its_rtf():
    texts, notes = outlook(
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1 {\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}"
        rb"{\*\htmltag241 <style>p \{margin:0\}\par </style>}{\*\htmltag96 <table><tr><td>}"
        rb"\htmlrtf{\f1\htmlrtf0 \'d1\'f2\'ee\'eb\htmlrtf\f0}\tab \htmlrtf0"
        rb"{\*\htmltag148 </td><td><s>}\htmlrtf {\strike \htmlrtf0 900\htmlrtf }\htmlrtf0{\*\htmltag156 </s>}"
        rb"{\*\htmltag84 &lt;}\htmlrtf <\htmlrtf0 40 \u8364?\emdash net{\*\htmltag104 </td></tr></table><ul><li>}"
        rb"\li360 {\pntext *\tab}{\*\mhtmltag84 <img src=x>}Oak{\*\htmltag104 </ul>}}"
    )
    assert texts["a.msg"].endswith("\n\nСтол | <40 €—net\n\n- Oak") and "Struck-out" in notes


def test_an_outlook_message_in_rich_text_loses_its_struck_out_words():
    texts, notes = outlook(rb"{\rtf1\ansi Desk {\strike 900\\} 40 {\strike or 50}\par}")
    assert texts["a.msg"].endswith("\n\nDesk 40") and "Struck-out" in notes and "rich text" in notes


def test_an_outlook_message_whose_rtf_is_damaged_gives_its_plain_copy():
    texts, notes = outlook(rb"{\rtf1\ansi Desk\par}", damage=b"?")
    assert texts["a.msg"].endswith("\n\nDesk\n900\n40") and "its plain copy was read" in notes


def test_an_outlook_message_that_was_typed_as_plain_text_keeps_its_lines():
    texts, notes = outlook(rb"{\rtf1\ansi\fromtext Desk\par 900\par 40}")
    assert texts["a.msg"].endswith("\n\nDesk\n900\n40") and not notes


def test_an_outlook_message_is_to_those_whom_outlook_shows():
    message = MapiMessage.from_email_message(mail())
    message.set_property(0x007D, 0x001F, "To: list@relay.test\r\nSubject: Other\r\n")
    message.add_recipient("/O=TEAM/CN=JO", display_name="Müller, Jo", recipient_type=2)
    text = read("a.msg", message.to_bytes())[0]["a.msg"]
    assert "To: ana@team.test\n" in text and "Müller, Jo" in text and "Subject: Möbel" in text
