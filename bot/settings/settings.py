"""Loads the settings from the environment, `.env` and `moot.toml`. docs/settings.md explains each."""

import io
import math
import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from dotenv import dotenv_values
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from bot.settings import environment, ids
from bot.settings.connectors import ConnectorConfig, ConnectorName
from engine.materials.connectors.connector import Connector
from engine.materials.github.api import PUBLIC_API
from engine.materials.github.links import REPOSITORY
from engine.record.options import Limits
from engine.speakers.abilities import Abilities
from engine.speakers.assistant import Assistant
from engine.speakers.browser import Site
from engine.speakers.endpoint import Api, Price, Server
from engine.text.plain import clean, decode
from jobs.limits.policy import Policy
from jobs.storage import pools

LOOPBACK = "127.0.0.1"


class SettingsError(Exception):
    pass


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class EndpointConfig(_Table):
    base_url: str
    api: Api = "openai"
    api_key_env: str = ""
    workspace_id: str = ""
    server: Server | None = None


class ModelConfig(_Table):
    family: str = ""
    price: Price | None = None
    material_chars: PositiveInt | None = None
    can: Abilities = Abilities()


class LimitsConfig(Limits, _Table):
    @field_validator(*(name for name in Limits.model_fields if name != "effort"))
    @classmethod
    def _in_range(cls, value: float, about: ValidationInfo) -> float:
        if about.field_name == "cross_check_calls" and value < 3:
            raise ValueError("it should be at least 3")
        if not 0 < value < math.inf:
            raise ValueError("it should be a number greater than 0")
        return value


class Config(_Table):
    """The contents of moot.toml."""

    endpoints: dict[str, EndpointConfig] = {}
    models: dict[str, ModelConfig] = {}
    local_model: Path | None = None
    limits: LimitsConfig = LimitsConfig()
    policy: Policy = Policy()
    allow_hosts: list[str] = []
    github_repositories: dict[str, list[str]] = {}
    connectors: dict[ConnectorName, ConnectorConfig] = {}
    enabled_assistants: list[str] = []
    assistants: dict[str, Assistant] = {}
    chrome_url: str = ""
    sites: dict[str, Site] = {}
    obsidian_vault: Path | None = None
    discord_message_content: bool = False

    @field_validator("policy")
    @classmethod
    def _plain_ids(cls, policy: Policy) -> Policy:
        return ids.with_plain_ids(policy)

    @field_validator("github_repositories")
    @classmethod
    def _owner_and_name(cls, listed: dict[str, list[str]]) -> dict[str, list[str]]:
        if bad := [name for names in listed.values() for name in names if not re.fullmatch(REPOSITORY, name)]:
            raise ValueError(f"{bad[0]!r} should be written as OWNER/NAME")
        return listed


class Settings(BaseSettings):
    model_config = SettingsConfigDict(extra="ignore", env_ignore_empty=True, str_strip_whitespace=True)

    redis_url: str = ""
    moot_redis_self_signed: bool = False
    moot_redis_may_lose_data: bool = False
    moot_redis_connections: int = Field(pools.CONNECTIONS, ge=pools.SET_ASIDE + 1)
    moot_data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("moot"))
    moot_config: Path | None = None
    moot_models: str = ""
    moot_search: Literal["provider", "duckduckgo", "searxng", "brave", "off"] = "provider"
    # The model does not fit in a standard dyno beside Moot.
    moot_recall: Literal["meaning", "words"] = Field(
        default_factory=lambda: "words" if "DYNO" in os.environ else "meaning"
    )
    moot_concurrency: PositiveInt = 500
    moot_host: str = ""
    moot_metrics_port: int = Field(0, ge=0, le=65_535)
    port: int = Field(3_000, ge=0, le=65_535)
    openai_api_key: str = ""
    openai_base_url: str = ""
    anthropic_api_key: str = ""
    anthropic_base_url: str = ""
    anthropic_workspace_id: str = ""
    searxng_url: str = ""
    brave_api_key: str = ""
    github_token: str = ""
    github_api_url: str = PUBLIC_API
    slack_bot_token: str = ""
    slack_signing_secret: str = ""
    slack_app_token: str = ""
    slack_client_id: str = ""
    slack_client_secret: str = ""
    slack_api_url: str = "https://slack.com/api/"
    discord_token: str = ""
    discord_api_url: str = "https://discord.com/api/v10"
    discord_gateway_url: str = "wss://gateway.discord.gg/"

    _config: Config = PrivateAttr(default_factory=Config)
    _dotenv: dict[str, str] = PrivateAttr(default_factory=dict)
    _dotenv_text: str = PrivateAttr("")
    _passed_over: list[str] = PrivateAttr(default_factory=list)
    _files: list[Path] = PrivateAttr(default_factory=list)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings  # `.env` comes in as arguments, decoded whatever saved it

    @field_validator("moot_search", "moot_recall", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.strip().lower()

    @field_validator("redis_url")
    @classmethod
    def _redis_scheme(cls, value: str) -> str:
        if value and not re.match(r"(rediss?|unix)://", value):
            raise ValueError("it should begin with redis://, rediss:// or unix://")
        return value

    @field_validator(
        "openai_base_url", "anthropic_base_url", "searxng_url", "github_api_url", "slack_api_url", "discord_api_url"
    )
    @classmethod
    def _web_scheme(cls, value: str) -> str:
        if value and not re.match(r"https?://", value):
            raise ValueError("it should begin with http:// or https://")
        return value

    @model_validator(mode="after")
    def _accept_self_signed(self) -> Self:
        """Turns off certificate checks in the Redis URL. A host that rotates the URL would undo an edit by hand."""
        if self.moot_redis_self_signed and self.redis_url.startswith("rediss://"):
            self.redis_url += f"{'&' if '?' in self.redis_url else '?'}ssl_cert_reqs=none"
        return self

    @property
    def config(self) -> Config:
        return self._config

    @property
    def slack_oauth(self) -> bool:
        return bool(self.slack_client_id and self.slack_client_secret)

    @property
    def slack(self) -> bool:
        return bool(self.slack_bot_token or self.slack_oauth)

    @property
    def host(self) -> str:
        """Returns where to listen: loopback, unless Slack, an installer's browser or Heroku must reach it."""
        slack_calls = self.slack and (self.slack_oauth or not self.slack_app_token)
        return self.moot_host or ("0.0.0.0" if slack_calls or "DYNO" in os.environ else LOOPBACK)

    @property
    def metrics_host(self) -> str:
        return self.moot_host or LOOPBACK

    @property
    def passed_over(self) -> str:
        """Returns a sentence that names the ignored addresses in `.env`, if there are any."""
        if not self._passed_over:
            return ""
        names = ", ".join(self._passed_over).upper()
        return f"Passed over {names} in .env, which may be another app's. If it is Moot's, run `touch moot.toml` here."

    @property
    def origin(self) -> str:
        files = " and ".join(map(str, self._files))
        return (
            f"the environment and {files}" if files else f"the environment only (no .env or moot.toml in {Path.cwd()})"
        )

    @property
    def dotenv_text(self) -> str:
        return self._dotenv_text

    def variable(self, name: str) -> str:
        return (os.environ.get(name) or self._dotenv.get(name.lower(), "")).strip()

    def connectors(self) -> list[Connector]:
        own_keys = [name for name in type(self).model_fields if name.endswith(("_key", "_token", "_secret"))]
        own_keys += ["redis_url", *(each.api_key_env for each in self.config.endpoints.values())]
        barred = {name.upper() for name in own_keys}
        return [each.connector(name, self.variable, barred) for name, each in self.config.connectors.items()]

    @classmethod
    def load(cls) -> "Settings":
        dotenv = {}
        text = ""
        files = []
        if (path := Path(".env").resolve()).is_file():
            files.append(path)
            text = _read(path)
            read = dotenv_values(stream=io.StringIO(text))
            dotenv = {name.lower(): value.strip("“”‘’") for name, value in read.items() if value}
        passed_over = environment.foreign_addresses(dotenv, cls.model_fields)
        for name in passed_over:
            del dotenv[name]
        settings = _validated(cls, {name: value for name, value in dotenv.items() if name in cls.model_fields}, "")
        # Dokku sets DYNO too, and has disks that last: whoever names a folder there means it.
        if "DYNO" in os.environ and not settings.redis_url and "moot_data_dir" not in settings.model_fields_set:
            raise SettingsError(
                "Heroku wipes a dyno's disk at every restart, and an embedded Redis would lose every debate. "
                "Set REDIS_URL, as `heroku addons:create heroku-redis:premium-0` does."
            )
        try:
            environment.require_understood(text, dotenv, cls.model_fields)
            environment.export_network(dotenv)
        except ValueError as error:
            raise SettingsError(str(error)) from None
        path = (settings.moot_config or Path("moot.toml")).expanduser().resolve()
        if path.is_file() or settings.moot_config:
            files.append(path)
            settings._config = _validated(Config, _toml(path), f"{path}: ")
        settings._dotenv = dotenv
        settings._dotenv_text = text
        settings._passed_over = passed_over
        settings._files = files
        settings.moot_data_dir = settings.moot_data_dir.expanduser()
        return settings  # type: ignore[no-any-return]


def fault_in_key(variable: str, key: str) -> str | None:
    """Returns a sentence on why a key cannot be sent, if it cannot: HTTP headers take only printable ASCII."""
    if odd := re.search(r"[^ -~]", key):
        return f"{variable} holds {odd[0]!r}, which no key or token has. Copy the whole value again."
    return None


def _read(path: Path) -> str:
    try:
        return clean(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path} cannot be read as text: {getattr(error, 'strerror', error)}.") from error


def _toml(path: Path) -> dict[str, Any]:
    text = _read(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        try:  # as an editor with smart quotes saves it
            return tomllib.loads(text.translate(str.maketrans("“”‘’\u00a0", "\"\"'' ")))
        except tomllib.TOMLDecodeError:
            raise SettingsError(f"{path} is not valid TOML: {error}.") from error


def _validated(kind: type[BaseModel], values: dict[str, Any], where: str) -> Any:
    try:
        return kind(**values)
    except ValidationError as error:
        mistakes = []
        for problem in error.errors():
            name = ".".join(map(str, problem["loc"])).removesuffix(".[key]")
            why = (
                "there is no such setting"
                if problem["type"] == "extra_forbidden"
                else problem["msg"].removeprefix("Value error, ")
            )
            mistakes.append(f"{where}{name if where else name.upper()}: {why}.")
        raise SettingsError("\n".join(mistakes)) from None
