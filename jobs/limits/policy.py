"""What an operator allows. Caps and rates apply to each workspace by itself, but for those under `deployment`."""

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt


class Caps(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    daily_tokens: PositiveInt | None = None
    monthly_tokens: PositiveInt | None = None
    daily_usd: PositiveFloat | None = None
    monthly_usd: PositiveFloat | None = None


class Policy(Caps):
    admins: list[str] = []
    discord_servers: list[str] = []  # allowed besides the team's own
    channels: list[str] = []  # empty: all
    models: list[str] = []  # for chat users; empty: all
    machine_speakers_in_chat: bool = False
    allow_outsiders: bool = False
    debates_per_person_per_hour: PositiveInt | None = None
    debates_at_once: PositiveInt = 50
    retention_days: PositiveFloat | None = None
    requests_per_minute: dict[str, PositiveFloat] = {}  # by provider
    deployment: Caps = Caps()  # on all workspaces together
