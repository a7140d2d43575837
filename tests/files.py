"""Files for tests, made afresh."""

import io
import zipfile

import openpyxl
import pypdf
from PIL import Image
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

SCAN = b"q 200 0 0 200 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def picture(size=(40, 20), form="PNG"):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), form)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def placed(*texts):
    """A page's content: each text at its x and y."""
    return b" ".join(b"BT /F 11 Tf %d %d Td (%s) Tj ET" % (x, y, text.encode()) for x, y, text in texts) + b" "


def pdf(*contents, password="", size=(200, 200), annotations=()):
    writer = pypdf.PdfWriter()
    font = DictionaryObject(
        {
            NameObject(k): NameObject(v)
            for k, v in {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}.items()
        }
    )
    for content in contents:
        page, stream = writer.add_blank_page(*size), DecodedStreamObject()
        stream.set_data(content)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        page.replace_contents(stream.flate_encode())
    for annotation in annotations:
        writer.add_annotation(0, annotation)
    if password:
        writer.encrypt(password)
    writer.write(file := io.BytesIO())
    return file.getvalue()
