"""What speakers looked up, and what is known of the tables that they may query."""

from pydantic import BaseModel

from engine.record.sources import Source, digest_of


class ToolResult(BaseModel):
    tool: str
    query: str
    title: str = ""  # of the material that it drew on
    result: str = ""
    remark: str = ""  # for models: why it failed, or how it was cut
    cut: bool = False
    citable: bool = False  # its result came from the material
    debates: list[str] = []  # the past decisions in its result
    places: list[str] = []  # and the channels that those came from
    first_id: str = ""  # set if a deleted decision was cut from its result, since citations name it by this

    @property
    def id(self) -> str:
        """Made from its content, so that it does not depend on which speaker was quicker."""
        return self.first_id or f"L{digest_of(self.tool + self.query + self.result)[:6]}"

    @property
    def source(self) -> Source:
        digest = digest_of(self.result)
        return Source(id=self.id, title=self.title, origin="lookup", digest=digest, characters=len(self.result))


class Column(BaseModel):
    name: str
    reading: str = "text"  # how its cells are turned into values


class Profile(BaseModel):
    text: str
    columns: list[Column] = []  # none if the table could not be loaded
