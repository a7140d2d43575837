"""What a mode reports besides its turns. With these few shapes, a new mode needs no view of its own."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from engine.record.turns import Claim, Speech
from engine.text.parts import Part
from engine.text.words import Text


class Paragraph(BaseModel):
    type: Literal["paragraph"] = "paragraph"
    text: Text
    role: Literal["body", "lead", "quotation", "aside"] = "body"


class Listing(BaseModel):
    """A titled list. One without items is not shown."""

    type: Literal["listing"] = "listing"
    title: Text
    items: list[Text]
    short: bool = False  # the items are a few words each


class Table(BaseModel):
    type: Literal["table"] = "table"
    rows: list[list[Text]]


class Speeches(BaseModel):
    type: Literal["speeches"] = "speeches"
    title: Text = ""
    speeches: list[Speech]


class Claims(BaseModel):
    type: Literal["claims"] = "claims"
    claims: list[Claim]


class References(BaseModel):
    type: Literal["references"] = "references"
    sources: list[str]  # their ids


class Kept(BaseModel):
    """Text that was stored already rendered, and is shown word for word. Only the migration from format 1 makes one."""

    type: Literal["kept"] = "kept"
    parts: list[Part]


Section = Annotated[Paragraph | Listing | Table | Speeches | Claims | References | Kept, Field(discriminator="type")]


class Document(BaseModel):
    """A file that a mode writes."""

    title: Text
    sections: list[Section] = []
    ends_in_verdict: bool = False


Documents = dict[str, Document | str]
"""A mode's files, by name. A string is one that was stored as Markdown."""


def listing(title: Text, *items: Text, short: bool = False) -> Listing:
    return Listing(title=title, items=list(items), short=short)
