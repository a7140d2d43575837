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


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def open_document(kind, body, manifest="", header_styles=""):
    """An ODT, ODP or ODS file. Its styles are named for their looks."""
    spaces = {name: name for name in ("office", "text", "style", "table", "presentation", "manifest")}
    spaces |= {"draw": "drawing", "fo": "xsl-fo-compatible"}
    declared = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{spaces[key]}:1.0"' for key in spaces)
    looks = {
        "up": 'text-properties style:text-position="super 58%"',
        "hidden": 'text-properties text:display="none"',
        "shown": 'text-properties text:display="true" style:text-line-through-style="none"',
        "struck": 'text-properties style:text-line-through-style="solid"',
        "lined": 'text-properties style:text-line-through-type="single"',
        "black": 'text-properties fo:background-color="#000000"',
        "shaded": 'text-properties fo:background-color="#000000" style:char-shading-value="0"',
        "white": 'text-properties fo:color="#ffffff"',
        "banner": 'text-properties fo:color="#ffffff"/><style:table-cell-properties fo:background-color="#000080"',
        "inked": 'text-properties fo:color="#000000"/><style:table-cell-properties fo:background-color="#000000"',
        "skipped": 'drawing-page-properties presentation:visibility="hidden"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="{family}"><style:{look}/></style:style>'
        for name, look in looks.items()
        for family in ("text", {"text": "paragraph", "spreadsheet": "table-cell", "presentation": "drawing-page"}[kind])
    )
    heir = '<style:style style:name="heir" style:family="paragraph" style:parent-style-name="hidden"/>'
    content = f"""<office:document-content {declared}><office:automatic-styles>{heir}</office:automatic-styles>
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"""
    common = f"""<office:document-styles {declared}><office:styles>{styles}</office:styles>
        <office:automatic-styles>{header_styles}</office:automatic-styles></office:document-styles>"""
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": content,
            "styles.xml": common,
            "META-INF/manifest.xml": f"<manifest:manifest {declared}>{manifest}</manifest:manifest>",
        }
    )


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
