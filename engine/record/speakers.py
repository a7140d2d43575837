"""What a journal keeps of speakers and their calls."""

from typing import Literal

from pydantic import BaseModel

from engine.text.words import Notice, Words, notice

SpeakerKind = Literal["model", "assistant", "tab", "person"]
_EXPLAINED_BY_THE_SERVER = ("no_model", "forbidden", "not_for_chat", "too_long")
_LASTING = (
    *("bad_key", "no_key", "no_workspace", "no_credit", "daily_quota"),
    *("no_model", "forbidden", "not_for_chat", "not_an_api", "certificate"),
)
SHARED_CAP = "[policy.deployment]"  # the detail of a failure at one of the deployment's caps
OWN_CAP = "[policy]"  # and at one of a workspace's own


class SpeakerRef(BaseModel):
    name: str
    family: str
    kind: SpeakerKind = "model"
    label: str = ""
    role: str = ""
    room: int = 70_000  # characters of material that fit beside a debate
    weak: bool = False
    sees: bool = False  # it takes images

    def __str__(self) -> str:
        return self.label or self.name


class Lineup(BaseModel):
    models: list[SpeakerRef]  # they moderate and judge
    named: list[SpeakerRef] = []  # the speakers that the asker chose
    offered: list[SpeakerRef] = []  # who else could be chosen

    @property
    def debaters(self) -> list[SpeakerRef]:
        return self.named or self.models


class Usage(BaseModel):
    """One call that was paid for. None means that it is not known."""

    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    cache_read_tokens: int = 0  # these two are part of the input
    cache_write_tokens: int = 0
    thinking_tokens: int = 0  # part of the output
    searches: int = 0  # by the provider's tool, each with a fee
    interrupted: bool = False  # the provider bills it, and never says for how much
    guessed_tokens: int = 0  # these two stand for what was not reported, and only the caps count them
    guessed_cost: float = 0


class Failure(BaseModel):
    """Why a call or a debate failed. `kind` names an entry under [failure] in words.toml."""

    kind: str
    speaker: str = ""
    detail: str = ""

    @property
    def lasts(self) -> bool:
        """Whether every call to this speaker will fail until an operator acts."""
        return self.kind in _LASTING

    @property
    def notice(self) -> Notice:
        told = notice(f"failure.{self.kind}", speaker=self.speaker, detail=self.detail)
        if self.kind in _EXPLAINED_BY_THE_SERVER and self.detail and not self.detail.isdigit():
            return notice("failure.quoting", failure=told, detail=self.detail)
        if self.detail == SHARED_CAP:
            return notice("failure.shared_cap", failure=told)
        if self.detail == OWN_CAP:
            return notice("failure.own_cap", failure=told)
        return told

    def told(self, say: Words) -> str:
        return say.text(self.notice).strip()
