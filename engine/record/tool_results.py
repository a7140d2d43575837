"""The results of tool calls, and what is known of the tables that tools may query."""

from typing import Any

from pydantic import BaseModel, Field

from engine.record.sources import Source, digest_of
from engine.text.words import Text

FOUND_MESSAGE = "- "  # begins each chat message in a result, at the start of a line


class ToolResult(BaseModel):
    """What one call of a tool gave. The loop fills in `tool` and `citable` from what the tool declares."""

    tool: str = ""
    query: str  # the call's arguments, as a person would read them
    title: str = ""  # of the material that it drew on
    result: str = ""
    remark: str = ""  # for models: why it failed, or how it was cut
    cut: bool = False
    citable: bool = False
    computed: bool = False  # `query` is code, and `result` is its output
    links: list[str] = []  # the addresses that a search found
    notes: list[Text] = []  # for the team
    debates: list[str] = []  # the past decisions in its result
    messages: list[str] = Field([], exclude_if=lambda keys: not keys)  # the chat messages in it, as CHANNEL/ID
    places: list[str] = []  # the channels that all these came from
    first_id: str = ""  # set if a deleted decision was cut from its result, since citations name it by this

    @property
    def id(self) -> str:
        """The id by which it is cited. It is made from the content, so it does not depend on who was quicker."""
        return self.first_id or f"L{digest_of(self.tool + self.query + self.result)[:6]}"

    def text_of(self, message: str) -> str:
        """Returns what the result has of one of its chat messages, or of all those in one channel."""
        entries = self.result.split(f"\n{FOUND_MESSAGE}")[1:]
        found = zip(self.messages, entries, strict=False)
        return "".join(text for key, text in found if message in (key, key.partition("/")[0]))

    @property
    def source(self) -> Source:
        digest = digest_of(self.result)
        return Source(id=self.id, title=self.title, origin="lookup", digest=digest, characters=len(self.result))


class ConnectorTool(BaseModel):
    """A tool of a connector's, as its server described it."""

    connector: str
    tool: str  # the server's name for it
    name: str  # and the one that models see
    about: str = ""  # what the operator says that the connector holds
    description: str
    parameters: dict[str, Any]


class Column(BaseModel):
    name: str
    reading: str = "text"  # how its cells are turned into values


class Profile(BaseModel):
    text: str
    columns: list[Column] = []  # none if the table could not be loaded
