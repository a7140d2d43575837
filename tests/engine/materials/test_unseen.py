"""What a file holds and its sender does not see, in the places where it is easy to overlook."""

import io

import docx
import openpyxl
import pptx
import pytest
from docx.enum.text import WD_COLOR_INDEX
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from engine.materials.files.formats import parse
from engine.text.words import Refusal
from tests.engine.materials import test_pdf
from tests.engine.materials.test_office import read, word
from tests.files import pdf, picture, placed, saved, unzipped, workbook, zipped


def test_a_header_that_is_switched_off_and_a_blacked_out_run_are_left_out():
    document = docx.Document()
    document.add_paragraph("Settlement: ").add_run("410,000").font.highlight_color = WD_COLOR_INDEX.BLACK
    document.sections[0].header.paragraphs[0].text = "For Alder"
    document.sections[0].first_page_header.paragraphs[0].text = "For Birch"
    text, notes = read("a.docx", saved(document))
    assert text == "Settlement:\n\n[Header] For Alder" and "Hidden text" in notes
    document.sections[0].different_first_page_header_footer = True
    text, _ = read("a.docx", saved(document))
    assert "[Header of a section's first page] For Birch" in text and "later pages, if it has any] For Alder" in text


def test_a_later_section_shows_a_first_page_header_that_it_inherits():
    document = docx.Document()
    document.sections[0].first_page_header.paragraphs[0].text = "Annex"
    document.add_section().different_first_page_header_footer = True
    assert "Annex" in read("a.docx", saved(document))[0]


@pytest.mark.parametrize(("pages", "is_laid_out"), [(1, True), (2, True), (1, False)])
def test_a_cover_has_a_header_for_later_pages_only_if_it_may_have_such_pages(pages, is_laid_out):
    document = docx.Document()
    document.sections[0].different_first_page_header_footer = True
    document.sections[0].header.paragraphs[0].text = "Not done"
    new_page = f"<w:lastRenderedPageBreak {nsdecls('w')}/>"
    for number in range(pages):
        document.add_paragraph().add_run("Cover").element.extend([parse_xml(new_page)] * number)
    later = document.add_section().header
    later.is_linked_to_previous = False
    later.paragraphs[0].text = "Final"
    document.add_paragraph().add_run("Terms").element.extend([parse_xml(new_page)] * is_laid_out)
    assert ("Not done" in read("a.docx", saved(document))[0]) == (pages == 2 or not is_laid_out)


def test_a_header_that_holds_only_a_logo_is_named():
    document = docx.Document()
    document.add_paragraph("Terms")
    document.sections[0].header.paragraphs[0].add_run().add_picture(io.BytesIO(picture()))
    text, notes = read("a.docx", saved(document))
    assert text == "Terms\n\n[Header] [Picture]" and "were not read: 1" in notes


@pytest.mark.parametrize("box", [b"", b"1 g 5 90 90 30 re f 0 g "])
def test_a_line_strikes_out_no_label_that_has_a_box_over_it(box):
    text = test_pdf.read(pdf(b"0 102 200 0.5 re f " + box + b"BT /F 11 Tf 9 99 Td (Sales) Tj ET"))[0]
    assert ("Sales" in text) == bool(box)


def test_a_figure_that_begins_a_line_stays_in_its_column():
    cells = placed((9, 150, "Year"), (90, 150, "1990"), (150, 150, "1992"), (90, 110, "0.32"), (150, 110, "0.27"))
    years, figures = test_pdf.read(pdf(cells))[0].splitlines()[-2:]
    assert abs(figures.index("0.32") - years.index("1990")) <= 1 and figures.index("0.27") == years.index("1992")


def test_a_sheet_in_a_state_that_the_standard_lacks_is_read():
    data = unzipped(saved(workbook(S=[("Item", "Cost"), ("Desk", 40)])))
    data["xl/workbook.xml"] = data["xl/workbook.xml"].replace('state="visible"', 'state="show"')
    assert 'state="show"' in data["xl/workbook.xml"] and read("a.xlsx", zipped(data))[0] == "Item,Cost\nDesk,40"


def test_a_workbook_with_backslashes_in_its_folders_loses_its_hidden_rows():
    book = workbook(S=[("Item", "Cost"), ("Bribe", 900), ("Desk", 40)])
    book["S"].row_dimensions[2].hidden = True
    parts = {name.replace("/", "\\"): text for name, text in unzipped(saved(book)).items()}
    assert read("a.xlsx", zipped(parts))[0] == "Item,Cost\nDesk,40"


def test_the_figures_of_two_cells_do_not_run_together():
    row = b"BT /F1 12 Tf 9 99 Td (Guam ) Tj 40 0 Td 30 Tc (30) Tj ET "  # a 3 and a 0, set apart by spacing alone
    assert test_pdf.read(pdf(row))[0].split()[-3:] == ["Guam", "3", "0"]


def test_a_flowchart_in_word_is_named():
    shapes = 'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
    arrow = f"<w:r><w:t>Yes</w:t><w:drawing><wps:wsp {shapes}><wps:cNvCnPr/></wps:wsp></w:drawing></w:r>"
    assert "without their shapes, arrows" in word(arrow)[1]


def test_a_symbol_in_a_line_of_a_slide_is_read():
    deck = pptx.Presentation()
    run = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0].add_run()
    run.text = "SSO \uf0fc"
    run.font._rPr.append(parse_xml(f'<a:sym {nsdecls("a")} typeface="Wingdings"/>'))
    assert "SSO ✓" in read("a.pptx", saved(deck))[0]


@pytest.mark.parametrize("look", ["vanish", "strike"])
def test_a_links_address_and_a_comment_go_with_the_words_that_they_hang_on(look):
    document = docx.Document()
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = document.part.relate_to("https://example.com/layoffs", f"{kind}/hyperlink", is_external=True)
    run = f'<w:r><w:rPr><w:{look}/></w:rPr><w:t>plan</w:t><w:footnoteReference w:id="2"/></w:r>'
    content = f'<w:r><w:t>See</w:t></w:r><w:hyperlink xmlns:r="{kind}" r:id="{link}">{run}</w:hyperlink>'
    assert word(content, document=document)[0] == "See"


def test_a_value_that_its_format_masks_is_read_as_shown():
    book = openpyxl.Workbook()
    book.active.append(["Name", "Pay", "Bonus", "Loss", "Signed", "Fee"])
    for row in (["A", 91_000, 7_000, 5, 1, 0], ["B", 92_000, 8_000, -600, 0, 4]):
        book.active.append(row)
        formats = ['"***";"***"', ";;;@", "0;;", '"Yes";;"No"', '0;(0);"-"']
        for cell, code in zip(book.active[book.active.max_row][1:], formats, strict=True):
            cell.number_format = code
    rows = read("a.xlsx", saved(book))[0].splitlines()[1:]
    assert rows == ["A,***,(hidden),5,Yes,0", "B,***,(hidden),(hidden),No,4"]


def test_text_under_a_large_picture_is_covered_and_no_scans_ocr():
    photo = b"q 200 0 0 120 0 40 cm BI /W 1 /H 100 /BPC 8 /CS /G ID " + b"\x10\xf0" * 50 + b" EI Q "
    text, _, notes = test_pdf.read(pdf(placed((9, 180, "Our new office"), (9, 99, "410,000 euros")) + photo))
    assert "Our new office" in text and "410" not in text and "covered" in notes


def test_the_picture_of_a_page_does_not_show_its_struck_words():
    _, (picture,), _ = test_pdf.read(pdf(test_pdf.OPEN + test_pdf.PRIVATE + test_pdf.STRIKE))
    assert picture.convert("L").crop((100, 950, 450, 1_000)).getextrema() == (0, 0)


def test_a_table_whose_labels_end_in_a_full_stop_keeps_its_columns():
    cells = [(40, 700, "Item"), (250, 700, "Setup"), (400, 700, "Monthly")]
    cells += [(40, 686, "Alder Inc."), (400, 686, "900"), (40, 672, "Birch Ltd."), (250, 672, "900")]
    text, pictures, _ = test_pdf.read(pdf(placed(*cells), size=(612, 792)))
    header, alder, birch = text.splitlines()[-3:]
    assert (alder.index("900"), birch.index("900")) == (header.index("Monthly"), header.index("Setup")) and pictures


def test_an_empty_html_version_does_not_hide_a_mails_plain_one():
    parts = "--b\nContent-Type: text/plain\n\nThe price is 500.\n--b\nContent-Type: text/html\n\n\n--b--\n"
    mail = f"MIME-Version: 1.0\nContent-Type: multipart/alternative; boundary=b\n\n{parts}"
    assert read("a.eml", mail.encode())[0] == "The price is 500."


def test_a_small_page_of_enormous_merged_cells_is_refused():
    with pytest.raises(Refusal) as refused:
        parse("a.html", b"<table>" + b"<tr><td rowspan=9999 colspan=100>x<td>y" * 400)
    assert refused.value.notice.key == "material.intricate"


def test_a_pages_data_for_programs_is_left_out_and_its_linked_style_sheets_are_named():
    page = f'<link rel=stylesheet href=a.css><p>Ducks <span title="{"rft.genre=book&" * 9}"></span><video></video>'
    text, notes = read("a.html", page.encode())
    assert text == "Ducks [Video]" and "were not loaded" in notes


def test_code_in_word_keeps_its_indents():
    lines = [f'<w:r><w:t xml:space="preserve">{line}</w:t></w:r>' for line in ("if late:", "    pay()", "close()")]
    assert word(*lines)[0] == "if late:\n\n    pay()\n\nclose()"


def test_a_sheets_item_numbers_are_as_shown_and_a_repeated_header_and_a_footer_are_named():
    book = openpyxl.Workbook()
    for row in (["Item", "Cost"], [1, 40], ["Item", "Cost"], [2, 55]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = r"\1\.0#"
    book.active.oddFooter.center.text = "Internal"
    text, notes = read("a.xlsx", saved(book))
    assert text == "Item,Cost\n1.01,40\n1.02,55" and "repeat its header" in notes and "footers" in notes


def test_a_bounce_keeps_what_it_says_of_each_recipient():
    status = "Content-Type: message/delivery-status\n\nReporting-MTA: dns; a.example\n\nAction: failed\n"
    mail = f"MIME-Version: 1.0\nContent-Type: multipart/report; boundary=b\n\n--b\n{status}\n--b--\n"
    assert "Action: failed" in read("a.eml", mail.encode())[0]
