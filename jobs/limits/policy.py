"""What an operator allows. Caps and rates apply to each workspace by itself, but for those under `deployment`."""

import math
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, PositiveInt

_INF_LIFTS_IT = BeforeValidator(lambda value: None if value == math.inf else value)  # TOML has no null
Count = Annotated[PositiveInt | None, _INF_LIFTS_IT]
Dollars = Annotated[PositiveFloat | None, _INF_LIFTS_IT]


class Caps(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    daily_tokens: Count = None
    monthly_tokens: Count = None
    daily_usd: Dollars = None
    monthly_usd: Dollars = None

    def lifts(self, setting: str) -> bool:
        """Whether the operator wrote `inf` for it."""
        return setting in self.model_fields_set and getattr(self, setting) is None


class Policy(Caps):
    admins: list[str] = []
    discord_servers: list[str] = []  # admitted without `moot admit`
    channels: list[str] = []  # empty: all
    models: list[str] = []  # for chat users; empty: all
    machine_speakers_in_chat: bool = False
    allow_outsiders: bool = False
    debates_per_person_per_hour: Count = 20
    debates_at_once: PositiveInt = 50
    retention_days: PositiveFloat | None = None
    requests_per_minute: dict[str, PositiveFloat] = {}  # by provider
    deployment: Caps = Caps()  # on all workspaces together
