"""Splits a post that is too long for one message. Nothing is cut off, links stay whole, and code stays code."""

from collections.abc import Callable, Iterator, Sequence

from engine.text.parts import Part, Span

Size = Callable[[Part], int]


def paginate(
    parts: Sequence[Part], size: Size, limit: int, most_parts: int = 1_000, most_tables: int = 1_000
) -> list[list[Part]]:
    """Splits parts into pages of at most `limit`. `size` is what a part takes on the platform, once rendered."""
    pages: list[list[Part]] = [[]]
    used = 0
    for piece, cost in (each for part in parts for each in _pieces(part, size, limit)):
        page = pages[-1]
        tables = sum(each.kind == "table" for each in [*page, piece])
        if page and (used + cost > limit or len(page) >= most_parts or tables > most_tables):
            pages.append([])
            used = 0
        pages[-1].append(piece)
        used += cost
    return pages


def plain_text(page: Sequence[Part]) -> str:
    """Writes a page without formatting, for when a platform refuses the formatted one."""
    text = ""
    for part in page:
        text += "\n\n" if part.kind == "text" else "\n"
        if part.kind == "bullet":
            text += "  " * part.indent + (f"{part.number}. " if part.number else "• ")
        text += part.text
    return text.lstrip("\n")


def as_code(table: Part) -> Part:
    return Part(kind="code", spans=[Span(text=table.text)], indent=table.indent)


def _pieces(part: Part, size: Size, limit: int) -> Iterator[tuple[Part, int]]:
    if (cost := size(part)) <= limit:
        yield part, cost
        return
    for half in _halves(part):
        yield from _pieces(half, size, limit)


def _halves(part: Part) -> list[Part]:
    if part.kind == "table":
        return [as_code(part)]
    if len(part.spans) == 1 and part.spans[0].style == "link":  # too long for any message as a link
        return [part.model_copy(update={"spans": [Span(text=part.text)]})]
    first, second = _cut(part.spans)
    rest = "text" if part.kind == "bullet" else part.kind  # a list item has one mark, however long it is
    return [part.model_copy(update={"spans": first}), part.model_copy(update={"spans": second, "kind": rest})]


def _cut(spans: list[Span]) -> tuple[list[Span], list[Span]]:
    if middle := len(spans) // 2:
        return spans[:middle], spans[middle:]
    span = spans[0]
    text = spans[0].text
    breaks = (text.rfind(mark, len(text) // 4, len(text) * 3 // 4) for mark in ("\n", ". ", " "))
    cut = next((at + 1 for at in breaks if at > 0), len(text) // 2)
    return [span.model_copy(update={"text": text[:cut]})], [span.model_copy(update={"text": text[cut:]})]
