"""An invented table of orders, as CSV and as the XLSX that a spreadsheet would save."""

import datetime
import io
import random
import zipfile

from tests.files import saved, workbook

HEADER = ("order", "day", "region", "product", "customer", "units", "amount")
REGIONS = ("North", "South", "East", "West", "Central")
DAY_0 = datetime.date(1899, 12, 30)
DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(days) for days in range(730)]
SPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "xl/_rels/workbook.xml.rels"
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
TO_STRINGS = f'<Relationship Id="strings" Type="{KINDS}/sharedStrings" Target="sharedStrings.xml"/>'


def orders(count):
    draws = random.Random(1)
    yield HEADER
    for number in range(1, count + 1):
        product = f"Product {draws.randrange(200)}"
        customer = f"customer{draws.randrange(50_000)}@example.com"
        amount = draws.randrange(100, 200_000) / 100
        yield number, draws.choice(DAYS), draws.choice(REGIONS), product, customer, draws.randrange(1, 40), amount


def as_csv(count):
    return "".join(",".join(map(str, row)) + "\n" for row in orders(count)).encode()


def as_xlsx(count):
    """openpyxl writes all but the cells, which would take it a minute."""
    strings = {}

    def cell(address, value):
        if isinstance(value, str):
            return f'<c r="{address}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        if isinstance(value, datetime.date):
            return f'<c r="{address}" s="1"><v>{(value - DAY_0).days}</v></c>'
        return f'<c r="{address}"><v>{value}</v></c>'

    rows = []
    for number, row in enumerate(orders(count), 1):
        cells = "".join(cell(f"{letter}{number}", value) for letter, value in zip("ABCDEFG", row, strict=True))
        rows.append(f'<row r="{number}" spans="1:7">{cells}</row>')
    written = {
        "xl/worksheets/sheet1.xml": f"<worksheet {SPACE}><sheetData>{''.join(rows)}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst {SPACE}>{''.join(f'<si><t>{each}</t></si>' for each in strings)}</sst>",
    }
    frame = zipfile.ZipFile(io.BytesIO(saved(workbook(Orders=[["a", DAYS[0]]]))))
    parts = {name: frame.read(name).decode() for name in frame.namelist()} | written
    if "sharedStrings" not in parts[LINKS]:
        parts[LINKS] = parts[LINKS].replace("</Relationships>", f"{TO_STRINGS}</Relationships>")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return packed.getvalue()
