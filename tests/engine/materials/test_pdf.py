import base64
import io

import pypdf
import pytest
from PIL import Image
from pypdf.annotations import Text
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, NumberObject, TextStringObject

from engine.checks.quotations import Quotable
from engine.materials.files.formats import parse
from engine.materials.uploads import leave_out_images
from engine.record.erasure.reach import Erasure, is_erased
from engine.record.sources import Materials, for_storage, with_texts
from engine.text.words import Words
from tests import shared
from tests.files import SCAN, pdf, placed

INPUTS = shared.SHARED / "inputs"
OPEN, PRIVATE = placed((9, 150, "The sum was")), placed((9, 99, "410,000 euros"))
BOX = b"q 0 g 7 95 90 15 re f Q "
STRIKE = b"9 102.5 m 90 102.5 l S "
CHART = b"q 0 0 1 rg 20 30 20 40 re f Q "
STRIPES = b"q 200 0 0 200 0 0 cm BI /W 1 /H 100 /BPC 8 /CS /G ID " + b"\x10\xf0" * 50 + b" EI Q "


def read(data):
    """Its text, its pictures, and its notes."""
    materials = parse("a.pdf", data)
    text = "".join(each.text for each in materials.sources if each.origin == "file")
    urls = [each.text for each in materials.sources if each.origin == "image"]
    pictures = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    return text, pictures, " ".join(map(Words().text, materials.notes))


def annotation(kind, rect=(7, 95, 97, 110), **entries):
    entries |= {"Subtype": NameObject(f"/{kind}"), "Rect": ArrayObject(map(FloatObject, rect))}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def turned(data):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    writer.pages[0].rotate(90)
    writer.write(file := io.BytesIO())
    return file.getvalue()


HIDING = {
    "a black box": lambda words: pdf(OPEN + words + BOX),
    "a black box on a turned page": lambda words: turned(pdf(OPEN + words + BOX)),
    "black on near black": lambda words: pdf(OPEN + b"q 0.05 g 7 95 90 15 re f Q " + words),
    "a white box with new words on it": lambda words: pdf(
        OPEN + CHART + words + b"q 1 g 7 95 90 15 re f Q " + placed((9, 99, "not agreed"))
    ),
    "a picture": lambda words: pdf(OPEN + words + STRIPES.replace(b"200 0 0 200 0 0", b"90 0 0 15 7 95")),
    "white on white": lambda words: pdf(OPEN + CHART + b"0.98 g " + words),
    "no ink": lambda words: pdf(OPEN + CHART + b"3 Tr " + words),
    "off the page": lambda words: pdf(OPEN + CHART + b"1 0 0 1 300 0 cm " + words),
    "a redaction": lambda words: pdf(OPEN + CHART + words, annotations=[annotation("Redact")]),
    "a black annotation": lambda words: pdf(
        OPEN + CHART + words, annotations=[annotation("Square", IC=ArrayObject([NumberObject(0)]))]
    ),
    "a black box on a scan": lambda words: pdf(STRIPES + BOX + b"3 Tr " + OPEN + words),
}


@pytest.mark.parametrize("way", HIDING)
def test_hidden_text_leaves_in_neither_the_text_nor_the_picture(way):
    text, (picture,), notes = read(HIDING[way](PRIVATE))
    assert "The sum was" in text and "[hidden text left out]" in text
    assert not any(part in text for part in ("41", "00", "ros"))
    assert "cannot be seen on these pages of a.pdf was left out: 1." in notes
    assert picture.tobytes() == read(HIDING[way](b""))[1][0].tobytes()


def test_a_box_takes_only_the_letters_under_it():
    assert "[hidden text left out] euros" in read(pdf(PRIVATE + b"8 95 42 15 re f"))[0]


@pytest.mark.parametrize(
    "content",
    [
        BOX + b"1 g " + PRIVATE,
        b"q 1 1 0 rg 7 95 90 15 re f Q " + PRIVATE,
        PRIVATE + b"9 97 m 90 97 l S",
        PRIVATE + b"5 90 100 25 re S",
    ],
    ids=["white on black", "highlighted", "underlined", "framed"],
)
def test_plain_words_stay_and_need_no_look(content):
    assert read(pdf(content)) == ("[Page 1]\n410,000 euros", [], "")


@pytest.mark.parametrize("content", [STRIPES + b"3 Tr " + PRIVATE, PRIVATE + STRIPES], ids=["over", "under"])
def test_a_scan_keeps_its_ocr(content):
    text, pictures, notes = read(pdf(content))
    assert text.endswith("\n410,000 euros") and len(pictures) == 1 and not notes


@pytest.mark.parametrize(
    "data",
    [
        pdf(OPEN + PRIVATE + STRIKE),
        pdf(OPEN + b"9 102 80 0.6 re f " + PRIVATE),
        pdf(OPEN + PRIVATE, annotations=[annotation("StrikeOut", Contents=TextStringObject("410,000 euros"))]),
    ],
    ids=["line", "thin box", "annotation"],
)
def test_struck_words_cannot_be_quoted_even_if_nobody_looks(data):
    text, pictures, notes = read(data)
    assert text.endswith("The sum was\n[struck-out words left out]") and not Quotable(text).locate("410,000 euros")
    assert len(pictures) == 1 and "Struck-out words on these pages of a.pdf were left out: 1." in notes


def test_a_pdf_may_begin_with_a_byte_order_mark():
    assert read(b"\xef\xbb\xbf" + pdf(PRIVATE))[0] == "[Page 1]\n410,000 euros"


def test_a_pdf_keeps_its_pages_comments_and_footnote_marks():
    marked = b"BT /F 12 Tf 9 99 Td (Seats: 120) Tj 4 Ts /F 7 Tf (1) Tj 0 Ts ET " + placed((9, 9, "1 In March."))
    data = pdf(marked, b" ", placed((9, 99, "The end.")), annotations=[Text(text="Now 130.", rect=(0, 0, 9, 9))])
    assert read(data)[0] == "[Page 1]\nSeats: 120^1\n1 In March.\n[Comment] Now 130.\n\n[Page 3]\nThe end."


def test_a_line_set_close_over_a_larger_one_is_not_raised():
    content = b"BT /F 10 Tf 9 99 Td (48 and all services) Tj /F 12 Tf 0 -11 Td (The agency met them) Tj ET"
    assert read(pdf(content))[0] == "[Page 1]\n48 and all services\nThe agency met them"


def test_a_lowered_digit_stays_lowered():
    content = b"BT /F 12 Tf 9 99 Td (CO) Tj -3 Ts /F 8 Tf (2) Tj 0 Ts /F 12 Tf ( fell) Tj ET"
    assert read(pdf(content))[0] == "[Page 1]\nCO₂ fell"


def test_a_foot_that_is_written_first_needs_no_look():
    assert not read(pdf(placed((9, 3, "Annual report")) + OPEN + PRIVATE))[1]


def test_a_mark_before_a_figure_is_no_part_of_it():
    content = b"BT /F 12 Tf 9 99 Td (People: ) Tj 4 Ts /F 7 Tf (12) Tj 0 Ts /F 12 Tf (83,190) Tj ET"
    assert read(pdf(content))[0] == "[Page 1]\nPeople: ^12 83,190"


def test_columns_of_prose_are_not_mixed_or_are_looked_at():
    left = ["Alder is cheaper in the first", "year, and its support is", "slow at weekends, which", "matters to us."]
    right = ["Birch costs more, but it", "answers within the hour", "and has never lost any", "of our data."]
    lines = [(x, 700 - 14 * row, text) for x, column in ((72, left), (330, right)) for row, text in enumerate(column)]
    assert read(pdf(placed(*lines), size=(612, 792))) == ("\n".join(["[Page 1]", *left, *right]), [], "")
    text, pictures, _ = read(pdf(placed(*sorted(lines, key=lambda line: -line[1])), size=(612, 792)))
    assert "a table or columns" in text and len(pictures) == 1


CELLS = [(9, 120, "Vendor"), (72, 120, "Setup"), (132, 120, "Monthly"), (9, 106, "Alder"), (72, 106, "900")]
CELLS += [(9, 92, "Birch"), (132, 92, "900")]


def test_a_table_without_borders_keeps_its_cells_under_their_headings():
    text, pictures, _ = read(pdf(placed(*CELLS)))
    assert text.endswith("\nVendor      Setup     Monthly\nAlder       900\nBirch                 900") and pictures


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (placed(*sorted(CELLS, key=lambda cell: cell[0])), "a table or columns"),
        (b"0 1 -1 0 200 0 cm " + placed(*CELLS), "a table or columns"),
        (OPEN + CHART, "a figure"),
        (OPEN + b"9 99 9 9 re S 10 103 m 13 100 l 17 107 l S", "a figure"),
        (OPEN + b"9 99 6 6 re S", "a figure"),
        (PRIVATE + OPEN, "text out of order"),
    ],
    ids=["column by column", "sideways", "chart", "drawn tick", "small box", "title last"],
)
def test_pages_whose_look_says_more(content, why):
    text, pictures, _ = read(pdf(content))
    assert f"[Page 1 was not looked at, so its text may mislead: {why}. Ticks, order," in text and len(pictures) == 1


def test_a_forms_ticks_are_given_and_looked_at():
    box = annotation("Widget", FT=NameObject("/Btn"), T=TextStringObject("Renew"), V=NameObject("/Yes"))
    box[NameObject("/AS")] = NameObject("/Yes")
    states = DictionaryObject({NameObject("/Yes"): DictionaryObject()})
    box[NameObject("/AP")] = DictionaryObject({NameObject("/N"): states})
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(OPEN, annotations=[box])))
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): writer.pages[0]["/Annots"]})
    writer.write(file := io.BytesIO())
    text, pictures, _ = read(file.getvalue())
    assert "form fields" in text and text.endswith("[Form field] Renew: Yes") and len(pictures) == 1


@pytest.mark.parametrize(
    "pages",
    [
        [placed((9, 99, "password = hunter2hunter2")) + CHART],
        [placed((9, 99, "password = hunter2hunter2")) + b"9 102.5 m 190 102.5 l S"],
    ],
    ids=["plain", "struck"],
)
def test_a_page_with_a_secret_has_no_picture(pages):
    text, pictures, notes = read(pdf(*pages))
    assert "hunter2" not in text and not pictures and "These pages of a.pdf hold a secret" in notes


def test_the_limit_goes_to_the_pages_that_need_it_most(monkeypatch):
    monkeypatch.setattr("engine.materials.files.pdf.MOST_IMAGES", 2)
    materials = parse("a.pdf", pdf(OPEN + CHART, OPEN + CHART, PRIVATE + STRIKE, SCAN))
    assert sorted(each.page.number for each in materials.sources[1:]) == [3, 4]
    assert "or missed: 1–2." in Words().text(materials.notes[-1])

    both = Materials([*parse("b.pdf", pdf(OPEN + CHART)).sources, *materials.sources])
    leave_out_images(both, 2)
    assert [each.title for each in both.sources if each.page] == ["a.pdf · p. 4 (OCR)", "a.pdf · p. 3 (OCR)"]
    assert "pages of b.pdf were not looked at" in Words().text(both.notes[0])


def test_a_file_of_scans_is_a_source_for_each(monkeypatch):
    monkeypatch.setattr("engine.materials.files.pdf.MOST_IMAGES", 2)
    materials = parse("scan.pdf", pdf(SCAN, SCAN, SCAN))
    assert [source.title for source in materials.sources] == ["scan.pdf · p. 1 (OCR)", "scan.pdf · p. 2 (OCR)"]
    assert "Past the limit of 2" in Words().text(materials.notes[0])


def test_a_pages_picture_is_stored_with_its_place_and_erased_with_its_document():
    brought = parse("a.pdf", pdf(OPEN + CHART)).sources
    (document, picture), texts = for_storage(brought)
    restored = type(picture).model_validate_json(picture.model_dump_json())
    assert with_texts([restored], texts)[0].page == brought[1].page
    assert is_erased(picture, Erasure(said=[document.key])) and not is_erased(document, Erasure(said=[picture.key]))


@shared.needs(INPUTS)
@pytest.mark.parametrize(
    ("name", "wanted", "looks"),
    [
        ("redacted.pdf", "director was:\n[hidden text left out]", 1),
        ("struck.pdf", "3 May.\n[struck-out words left out]\nThe term", 1),
        ("pictures.pdf", "may mislead: a figure.", 1),
        ("arabic-table.pdf", "letters in doubt", 1),
        ("empty-cell.pdf", f"{'Alder':33}900\n{'Birch':55}900", 1),
        ("footnote-mark.pdf", "120^1\n1 Counted", 0),
        ("comment.pdf", "[Comment] Out of date", 0),
    ],
)
def test_files_that_were_once_misread(name, wanted, looks):
    text, pictures, _ = read((INPUTS / name).read_bytes())
    assert wanted in text and len(pictures) == looks
