"""The operator's policy, and the default caps. Caps and rates apply to each workspace, except under `deployment`."""

import math
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, PositiveInt, field_validator

from engine.record.working_hours import is_a_zone

_INF_LIFTS_IT = BeforeValidator(lambda value: None if value == math.inf else value)  # TOML has no null
Count = Annotated[PositiveInt | None, _INF_LIFTS_IT]
Dollars = Annotated[PositiveFloat | None, _INF_LIFTS_IT]
CHAT_USD = {"daily": 25, "monthly": 300}  # on all chat workspaces together
TOKENS_A_DOLLAR = 200_000  # for calls of no known price: $5 a million is about a mid-priced model's rate in a debate


class Caps(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    daily_tokens: Count = None
    monthly_tokens: Count = None
    daily_usd: Dollars = None
    monthly_usd: Dollars = None

    def lifts(self, setting: str) -> bool:
        """Whether the operator lifted this cap by writing `inf`."""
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
    time_zone: str = "UTC"  # of people whose own the platform does not give

    @field_validator("time_zone")
    @classmethod
    def _known(cls, name: str) -> str:
        if not is_a_zone(name):
            raise ValueError("it should be the name of a time zone, such as Europe/London")
        return name


def chat_caps(policy: Policy) -> Caps:
    """The default caps on chat that the policy does not replace. They grow with the highest cap that it states."""
    growth = max(1, _times_the_default(policy), _times_the_default(policy.deployment))
    standing = {}
    for period, dollars in CHAT_USD.items():
        setting = f"{period}_usd"
        if setting not in policy.deployment.model_fields_set and not policy.lifts(setting):
            standing[setting] = round(dollars * growth, 2)
    return Caps(**standing)


def unpriced_tokens(policy: Policy, period: str, dollars: float) -> float | None:
    """The cap on tokens of no known price that comes with a cap in dollars. A stated cap on tokens takes its place."""
    for stated in (policy, policy.deployment):
        if stated.daily_tokens or stated.monthly_tokens or stated.lifts(f"{period}_tokens"):
            return None
    return dollars * TOKENS_A_DOLLAR


def _times_the_default(stated: Caps) -> float:
    daily = max(stated.daily_usd or 0, (stated.daily_tokens or 0) / TOKENS_A_DOLLAR)
    monthly = max(stated.monthly_usd or 0, (stated.monthly_tokens or 0) / TOKENS_A_DOLLAR)
    return max(daily / CHAT_USD["daily"], monthly / CHAT_USD["monthly"])
