"""Reads `[connectors.NAME]`, and fills in the secrets that it names as `${VARIABLE}`."""

import re
from collections.abc import Callable, Collection
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from bot.settings import ids
from engine.materials.connectors.connector import SECONDS, Connector
from engine.materials.connectors.server import Server

MOST_TOOLS = 30
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_AS_IN_A_SHELL = re.compile(r"\$\{|\$[A-Z][A-Z0-9_]+\b")  # $TOKEN or ${TOKEN:-x}, which would be sent as typed


def _valid_name(name: str) -> str:
    if len(name) > 24 or not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9]*([_-][a-zA-Z0-9]+)*", name):
        raise ValueError("a name should be up to 24 letters, digits and single hyphens, such as team-wiki")
    return name


ConnectorName = Annotated[str, AfterValidator(_valid_name)]


class ConnectorConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    command: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    tools: list[str] = Field(min_length=1, max_length=MOST_TOOLS)
    channels: list[str] = Field(min_length=1)
    about: str = Field("", max_length=500)
    seconds: float = Field(SECONDS, gt=0, le=300)
    trust_open_world: bool = False

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError("put it in a table that names the connector, such as [connectors.wiki]")
        return given

    @field_validator("channels")
    @classmethod
    def _plain_ids(cls, entries: list[str]) -> list[str]:
        plain = [entry if entry == "terminal" else ids.id_in("channels", entry) for entry in entries]
        if "" in plain:
            raise ValueError(f'"{entries[plain.index("")]}" should be a channel\'s id, its link, or "terminal"')
        return plain

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either command or url")
        if (self.env and self.url) or (self.headers and self.command):
            raise ValueError("env goes with command, and headers with url")
        if self.url and not re.match(r"https?://[^/]", self.url):
            raise ValueError("url should begin with http:// or https://")
        if any(map(_VARIABLE.search, self.command)):
            raise ValueError("anyone on the machine can read a command, so put ${…} under env")
        if _AS_IN_A_SHELL.search(_VARIABLE.sub("", self._templates)):
            raise ValueError("write a variable as ${NAME}, with braces and no default")
        return self

    @property
    def _templates(self) -> str:
        return " ".join([self.url, *self.env.values(), *self.headers.values()])

    @property
    def variables(self) -> list[str]:
        return _VARIABLE.findall(self._templates)

    def connector(self, name: str, variable: Callable[[str], str], own_keys: Collection[str]) -> Connector:
        """Builds the connector. `own_keys` are the variables of Moot's own secrets, which no server is given."""

        def filled(text: str) -> str:
            return _VARIABLE.sub(lambda named: variable(named[1]), text)

        headers = {header: filled(value) for header, value in self.headers.items()}
        faults = [f"{each} is Moot's own, so name another" for each in self.variables if each.upper() in own_keys]
        faults += [f"{each} is not set" for each in self.variables if not variable(each)]
        for header, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                faults.append(f"the header {header} holds a character that HTTP cannot send")
        server = Server(
            command=self.command,
            env={each: filled(value) for each, value in self.env.items()},
            url=filled(self.url),
            headers=headers,
            secrets=list(map(variable, self.variables)),
            fault="; ".join(faults),
        )
        tools = list(dict.fromkeys(self.tools))
        return Connector(name, server, tools, self.channels, self.about, self.seconds, self.trust_open_world)
