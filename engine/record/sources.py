"""Sources: the files, pages and conversations that a debate may quote."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from engine.text.words import Text

MOST_LINKS = 8
PIECE = 2**18  # characters
BETWEEN = "\n\n"
REFERENCE = "debate:"  # before a debate's id, in place of a digest
Origin = Literal["chat", "quoted", "file", "link", "search", "decision", "image", "pasted", "lookup"]
"""Where a source came from. An image's text is a data URL, which `engine.steps.images` turns into words."""
Numerals = Literal["number", "doubtful", "unknown"]
"""What a file's reader found in a column: numbers with a decimal point, a mark that has two readings, or neither."""
Texts = dict[str, str]
"""Sources' texts by their digests. They are stored beside the journal, and only those who need them load them."""


class Message(BaseModel):
    """Who wrote one message of a conversation, and its length. BETWEEN parts the messages in the source's text."""

    key: str
    by: str  # a person's id
    characters: int
    name: str = Field(default="", exclude_if=lambda name: not name)  # its writer's


@dataclass(frozen=True)
class PagePlace:
    """The part of a document's text that the reading of a page's picture replaces."""

    document: str  # its digest
    number: int
    rank: int  # the lowest need a look the most
    start: int
    end: int


class Source(BaseModel):
    """What the journal keeps of a source. Its text is stored beside the journal, under `digest`."""

    id: str
    title: str
    url: str = ""
    origin: Origin
    digest: str
    characters: int = 0
    table: bool = False
    numerals: list[Numerals] = []
    possible_totals: str = Field(default="", exclude_if=lambda rows: not rows)
    places: list[str] = Field(default=[], exclude_if=lambda places: not places)  # other channels that it came from
    by: list[str] = Field(default=[], exclude_if=lambda people: not people)  # the ids of those who may withdraw it
    upload: str = Field(default="", exclude_if=lambda upload: not upload)  # the same for all that one file gave
    messages: list[Message] = Field(default=[], exclude_if=lambda messages: not messages)
    page: PagePlace | None = Field(default=None, exclude_if=lambda page: not page)

    @property
    def key(self) -> str:
        return f"source:{self.digest}"

    @property
    def keys(self) -> list[str]:
        """The keys by which an erasure can name it: its own, its messages', and a page's document's."""
        document = [f"source:{self.page.document}"] if self.page else []
        return [self.key, *document, *(message.key for message in self.messages)]

    @property
    def debate(self) -> str:
        """The id of the debate that a past decision refers to. Its text is read from there, and never stored."""
        return self.digest.removeprefix(REFERENCE) if self.origin == "decision" else ""


@dataclass
class Material:
    """A source with its text."""

    title: str
    origin: Origin
    text: str
    url: str = ""
    id: str = ""
    table: bool = False  # its text is comma-separated as in RFC 4180, under one header row
    numerals: list[Numerals] = field(default_factory=list)  # by column, if a file's reader made the table
    possible_totals: str = ""  # rows of it that may add up others
    places: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    page: PagePlace | None = None  # if it is the picture of a page of another source
    upload: str = field(default="", compare=False)
    digested: Annotated[tuple[str, str] | None, Field(exclude=True)] = field(default=None, compare=False, repr=False)

    @property
    def digest(self) -> str:
        """The digest of its text. It is kept with the text that it is of, since a large table's takes long."""
        if not self.digested or self.digested[0] is not self.text:
            self.digested = (self.text, digest_of(self.text))
        return self.digested[1]


@dataclass
class Materials:
    """What an asker brings, with notes on what could not be read."""

    sources: list[Material] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)


class _Outline(BaseModel, defer_build=True):
    """Materials without their texts, and each text's digest and number of pieces."""

    materials: Materials
    texts: list[tuple[str, int]]


def in_pieces(materials: Materials) -> tuple[str, Iterator[str]]:
    """Splits materials into JSON and the pieces of their texts, so that nothing large is written in one step."""
    sources = materials.sources
    outline = _Outline(
        materials=replace(materials, sources=[replace(each, text="") for each in sources]),
        texts=[(each.digest, -(-len(each.text) // PIECE)) for each in sources],
    )
    return outline.model_dump_json(), (piece for each in sources for piece in pieces_of(each.text))


def from_pieces(written: str, pieces: Iterator[str]) -> Materials:
    outline = _Outline.model_validate_json(written)
    for source, (digest, count) in zip(outline.materials.sources, outline.texts, strict=True):
        source.text = "".join(islice(pieces, count))
        source.digested = (source.text, digest)
    return outline.materials


def pieces_of(text: str) -> Iterator[str]:
    """Cuts a text into pieces. To encode or send a long one all at once would hold up every thread."""
    return (text[start : start + PIECE] for start in range(0, len(text), PIECE))


def digest_of(text: str) -> str:
    digest = hashlib.sha256()
    for piece in pieces_of(text):
        digest.update(piece.encode())
    return digest.hexdigest()[:24]


def transcription_step(digest: str) -> str:
    return f"image:{digest}"


def for_storage(materials: Iterable[Material], after: int = 0) -> tuple[list[Source], Texts]:
    """Splits materials into sources and texts, and numbers the sources on from `after`."""
    sources = []
    texts = {}
    for number, each in enumerate(materials, after + 1):
        source = Source(
            id=f"S{number}",
            title=each.title,
            url=each.url,
            origin=each.origin,
            digest=each.digest,
            characters=len(each.text),
            table=each.table,
            numerals=each.numerals,
            possible_totals=each.possible_totals,
            places=each.places,
            by=each.by,
            messages=each.messages,
            page=each.page,
            upload=each.upload,
        )
        sources.append(source)
        texts[source.digest] = each.text
    return sources, texts


def for_reply(materials: Iterable[Material]) -> tuple[list[Source], Texts]:
    """Splits a reply's files into sources and texts. Their ids come from their content, so that none clash."""
    sources, texts = for_storage(materials)
    for source in sources:
        source.id = f"T{source.digest[:5]}"
    return sources, texts


def with_texts(sources: Iterable[Source], texts: Texts) -> list[Material]:
    return [
        Material(
            each.title,
            each.origin,
            texts[each.digest],
            each.url,
            each.id,
            each.table,
            each.numerals,
            each.possible_totals,
            each.places,
            each.by,
            each.messages,
            each.page,
            each.upload,
            (texts[each.digest], each.digest) if each.table else None,
        )
        for each in sources
    ]


def keys_of(sources: Iterable[Source]) -> list[str]:
    """Lists the keys by which an erasure names these sources and their messages."""
    return [key for source in sources for key in source.keys]


def messages_in(source: Source, text: str) -> list[tuple[Message, str]]:
    """Splits a conversation's text into its messages."""
    found = []
    start = 0
    for message in source.messages:
        found.append((message, text[start : start + message.characters]))
        start += message.characters + len(BETWEEN)
    return found


def without_messages(source: Source, text: str, keys: Collection[str]) -> tuple[Source, str]:
    kept = [(message, words) for message, words in messages_in(source, text) if message.key not in keys]
    text = BETWEEN.join(words for _, words in kept)
    changes = {"digest": digest_of(text), "characters": len(text), "messages": [message for message, _ in kept]}
    return source.model_copy(update=changes), text
