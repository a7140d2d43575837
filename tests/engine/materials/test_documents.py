import io
import unicodedata
import zipfile

import docx
import pytest

from engine.materials.files.formats import parse
from engine.materials.files.limits import LARGEST_FILE, LARGEST_UNPACKED
from engine.materials.uploads import extract
from engine.text.secrets import redact
from engine.text.words import Refusal
from tests.files import SCAN, pdf

KOREAN, WESTERN = (
    "결제 API 메모\n응답 시간은 1.5초입니다.",
    "Café notes\n“Déjà vu” caching à la carte costs €5 — très cher.",
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(KOREAN, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949")]
    + [(WESTERN, each) for each in ("cp1252", "utf-16-le")],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert extract("NOTES.TXT", text.replace("\n", line_end).encode(encoding)) == (text, 0)


def test_a_stray_nul_or_colour_code_does_not_spoil_a_log():
    assert extract("run.log", ("\x1b[32mCafé\x1b[0m is open\n" * 9 + "\0").encode())[0] == "\n".join(
        ["Café is open"] * 9
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("word", ["Shop", "Café"])
@pytest.mark.parametrize("form", ["\x1b[32m%s\x1b[0m", "\x1b[1m\x1b[31m%s\x1b[m\x07", "\b\b%s", "\f%s\x1f", "%s\x1a"])
def test_a_log_full_of_control_codes_is_text(form, word, encoding):
    log = f"{form % word} is open\n" * 40
    assert extract("ci.log", log.encode(encoding))[0] == "\n".join([f"{word} is open"] * 40)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("padding", [0, 1, 400])
def test_padding_with_nuls_is_no_part_of_the_text(encoding, padding):
    text = "\n".join(["The shop is open."] * 5)
    assert extract("export", (text + "\0" * padding).encode(encoding))[0] == text


@pytest.mark.parametrize("charset", ["utf8mb4", "none", "binary", "base64"])
def test_an_unknown_charset_is_ignored(charset):
    page = f'<html><head><meta charset="{charset}"></head><body><p>The café costs €40.</p></body></html>'
    assert extract("page.html", page.encode())[0] == "The café costs €40."
    assert extract("notes", KOREAN.encode(), charset)[0] == KOREAN


@pytest.mark.parametrize(("text", "charset"), [("Zażółć gęślą jaźń", "ISO-8859-2"), ("価格の表です", "iso-2022-jp")])
def test_a_known_charset_is_read(text, charset):
    assert extract("notes", text.encode(charset), charset)[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_servers_default_charset_does_not_spoil_a_text(encoding):
    assert extract("notes", WESTERN.encode(encoding), "ISO-8859-1")[0] == WESTERN


def test_hangul_from_a_mac_is_composed():
    assert extract("notes.md", unicodedata.normalize("NFD", KOREAN).encode())[0] == KOREAN


def test_word_files_give_paragraphs_and_tables_in_order():
    document = docx.Document()
    document.add_paragraph("응답 시간")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("p99", "1.5 s"), strict=True):
        cell.text = text
    document.add_paragraph("The end.")
    document.save(file := io.BytesIO())
    assert extract("memo.docx", file.getvalue())[0] == "응답 시간\n\np99 | 1.5 s\n\nThe end."


def test_a_pdf_says_how_many_pages_had_no_text():
    text, unread = extract("scan", pdf(b"BT /F 12 Tf (Latency fell.) Tj ET", SCAN))
    assert text.startswith("[Page 1]\nLatency fell.\n\n[Page 2]\n[Page 2 was not looked at") and unread == 1


def test_what_cannot_be_read_is_refused_with_its_cause():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (LARGEST_UNPACKED + 1))
    for data, why in (
        (b"a" * (LARGEST_FILE + 1), "larger than 10 MiB"),
        (bomb.getvalue(), "unpacks to more than 50 MiB"),
        (pdf(b" ", password="secret"), "needs a password"),
        (pdf(SCAN), "needs OCR"),
        (pdf(b" "), r"holds no text\.$"),
        (b"", "it is empty"),
        (b" \n", "it is empty"),
        (b"%PDF-1.7 and nothing more", "damaged"),
        (bytes(range(256)) * 4, "is not text"),
    ):
        with pytest.raises(Refusal, match=why):
            extract("file", data)


def test_secrets_go_and_ordinary_text_stays():
    secrets = ["sk-" + "a1" * 15, "xoxb-" + "12-" * 6, "AKIA" + "A" * 16, "ghp_" + "b" * 36]
    labelled = {"postgres://app:%s@db/x": "s3cret", 'API_KEY = "%s"': "abcdefgh", "Authorization: Bearer %s": "a1" * 10}
    for text, secret in [
        *((f"use {each} here", each) for each in secrets),
        *((form % each, each) for form, each in labelled.items()),
    ]:
        cleaned, count = redact(text)
        assert secret not in cleaned and count == 1
    ordinary = "Should the token: expire sooner? Risk-based auth, max_tokens=4096 and https://example.com:8080/a@b."
    assert redact(ordinary) == (ordinary, 0)


@pytest.mark.parametrize(("text", "charset"), [("1200 ₪", "windows-1255"), ("500 ฿", "tis-620"), ("Şahin", "cp1254")])
def test_a_declared_encoding_holds(text, charset):
    read = parse("a.txt", text.encode(charset), charset)
    assert (read.sources[0].text, read.notes) == (text, [])


def test_a_guessed_encoding_is_named():
    (note,) = parse("a.txt", "Paweł płaci złotówkami".encode("cp1250")).notes
    assert note.key == "material.guessed_encoding"
