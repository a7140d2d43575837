"""Word, PowerPoint, OpenDocument, RTF and EPUB, as plain text from anydoc's model of them."""

from collections.abc import Iterable

import anydoc

from engine.evidence.files.found import Found
from engine.evidence.files.office_parts import prepared
from engine.text.words import Refusal


def add_document(found: Found, data: bytes, form: anydoc.Format | None) -> None:
    data, asides = prepared(found, data, form)
    try:
        document = anydoc.to_document(data, form)
    except anydoc.EncryptedError as error:
        raise Refusal("material.locked", name=found.name) from error
    except anydoc.ResourceLimitError as error:
        raise Refusal("material.intricate", name=found.name) from error
    writer = _Writer(document)
    notes = [f"[{writer.marks[note.id]}] {writer.blocks(note.blocks, ' ')}" for note in document.notes]
    found.text("\n\n".join([writer.blocks(document.blocks), *notes, *asides]))
    if writer.pictures:
        found.note("material.pictures", count=writer.pictures)
    if writer.struck:
        found.note("material.struck")


class _Writer:
    """Not anydoc's Markdown, whose escapes would hide secrets and spoil quotations."""

    def __init__(self, document: anydoc.Document) -> None:
        self.marks = {note.id: number for number, note in enumerate(document.notes, 1)}
        self.pictures = 0
        self.struck = False

    def blocks(self, blocks: Iterable[anydoc.Block] | None, between: str = "\n\n") -> str:
        return between.join(filter(str.strip, map(self._block, blocks or ())))

    def _block(self, block: anydoc.Block) -> str:
        if block.table:
            grid = block.table.grid
            return "\n".join(" | ".join(map(self._cell, row)) for row in grid)
        if block.list:
            return self._list(block.list)
        if block.blocks:
            return self.blocks(block.blocks)
        return block.text or self._inlines(block.content)

    def _cell(self, slot: anydoc.CellSlot) -> str:
        return self.blocks(slot.cell.blocks, " ").replace("\n", " ") if slot.cell else "(merged)"

    def _list(self, items: anydoc.List) -> str:
        lines = []
        for number, item in enumerate(items.items, items.start):
            text = self.blocks(item.blocks, "\n").replace("\n", "\n  ")
            lines.append(f"{item.marker_label or _label(items.marker, number)} {text}")
        return "\n".join(lines)

    def _inlines(self, inlines: Iterable[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text" if inline.style and inline.style.strike:
                self.struck = True
                return ""
            case "link":
                label, target = self._inlines(inline.content), inline.target
                is_new = label and target and target.kind == "external" and target.value != label
                return f"{label} ({target.value})" if target and is_new else label
            case "image":
                self.pictures += 1
                return f"[Picture: {inline.alt}]" if inline.alt else "[Picture]"
            case "note_ref":
                return f" [{self.marks.get(inline.note_id or '', '?')}]"
            case "line_break":
                return "\n"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return inline.text or ""


def _label(marker: str, number: int) -> str:
    """As the document numbers it, since other clauses refer to it so."""
    label = str(number)
    if marker == "bullet":
        return "-"
    if marker.endswith("alpha"):
        label = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif marker.endswith("roman") and number < 40:
        label = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
    return f"{label.upper() if marker.startswith('upper') else label}."
