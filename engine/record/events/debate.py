"""The events from the question to the verdict."""

import secrets
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, JsonValue

from engine.record.events.base import ENDED, FORMAT, Event, Moment, token
from engine.record.options import Limits, Options, Person
from engine.record.sections import Documents, Section
from engine.record.sources import Source
from engine.record.speakers import Failure, Lineup, SpeakerRef, Usage
from engine.record.standing_facts import FactRef
from engine.record.tool_results import ConnectorTool, Profile, ToolResult
from engine.record.turns import Brief, Claim, FirstAnswer, Speech
from engine.record.verdict import Verdict
from engine.text.words import Text


class Opened(Event):
    """Someone asked a question. Every journal begins with this."""

    during = ("new",)
    then = "open"
    type: Literal["opened"] = "opened"
    format: int = FORMAT
    migrated: int = 0  # how many of the journal's events format 1 stored
    id: str = Field(default_factory=lambda: secrets.token_hex(5))
    workspace: str = "local"
    channel: str = ""
    thread: str = ""  # set when the debate is held inside an existing thread
    parent_channel: str = ""  # the channel that `channel` is a thread of
    private_thread: bool = False  # `channel` is a thread that not all in its parent can see
    modes: list[str] = []  # those that the channel allowed when it was opened; empty: all
    channel_searches: bool = False  # its settings had every mode search the web
    channel_history: bool = False  # and had every debate search earlier messages
    has_history: bool = False  # the platform lets the bot read earlier messages there
    asker: Person = Person(id="you")
    first_asked: float = 0  # when the debate that it reopens was, since its "tomorrow" counts from then
    by_a_guest: bool = False  # whose word decides nothing
    question: str
    untitled: bool = False  # `question` only stands in for the one that a model writes from its conversation
    settles: str = ""  # the thread of the argument that it settles, where it keeps one post
    language: str = "en"
    options: Options = Options()
    materials: list[Source] = []
    links: list[str] = []
    notes: list[Text] = []  # what could not be read, or was removed
    informants: list[Person] = []  # the people whom it may ask before it debates, without their names
    attended: bool = False  # whether someone is there to answer questions
    listening: Literal["", "replies", "mentions"] = ""  # what the channel message says is heard in its thread
    parent: str = ""
    parent_url: str = ""
    argues_out: bool = False  # its fixed options are its parent's choice and runner-up, which models named
    similar_url: str = ""
    seed: str = Field(default_factory=token)  # for draws
    vote_key: str = Field(default_factory=token)  # for anonymous voters' aliases; an export holds it only sealed

    @property
    def home(self) -> str:
        """The channel whose settings it follows."""
        return self.parent_channel or self.channel

    @property
    def room(self) -> str:
        """The channel whose members can read the debate. A private thread is a channel of its own."""
        return self.channel if self.private_thread else self.home

    @property
    def conversations(self) -> list[Source]:
        return [source for source in self.materials if source.origin == "chat"]

    @property
    def has_an_argument(self) -> bool:
        """Whether a model is to read its conversation, for a question or for the post in that thread."""
        return bool(self.conversations) and bool(self.untitled or self.settles)

    @property
    def wants_search(self) -> bool:
        """Whether it searches the web whatever its mode."""
        return self.channel_searches if self.options.search is None else self.options.search

    @property
    def wants_history(self) -> bool:
        return self.channel_history if self.options.history is None else self.options.history

    @property
    def searches_history(self) -> bool:
        return self.has_history and self.wants_history

    def material_tokens(self, readers: Iterable[SpeakerRef]) -> int:
        """Estimates the tokens of its materials that fit in a prompt for all of these speakers."""
        characters = sum(source.characters for source in self.materials if source.origin != "image")
        return min([characters, *(reader.room for reader in readers)]) // 4


class ModeChosen(Event):
    """The mode, speakers and limits were fixed, and the debate may run."""

    during = ("open",)
    then = "running"
    type: Literal["mode_chosen"] = "mode_chosen"
    mode: str
    version: int
    rounds: int
    lineup: Lineup
    limits: Limits = Limits()
    checks_back: bool = True  # its decision gets an owner and a check without anyone asking
    queue: str = ""
    provider: str = Field("", exclude_if=lambda name: not name)  # of the first model, which reads private answers
    start_at: Moment = 0


class HistoryAllowed(Event):
    """The asker let the debate search earlier messages."""

    during = ("open",)
    type: Literal["history_allowed"] = "history_allowed"


class Hastened(Event):
    """Someone ended the wait for context."""

    type: Literal["hastened"] = "hastened"


class Delayed(Event):
    """The debate waits: for its turn under a rate limit or a cap or, with a failure, for an outage to end."""

    during = ("running", *ENDED)
    type: Literal["delayed"] = "delayed"
    failure: Failure | None = None
    until: Moment = 0  # when it gives up
    by_a_cap: bool = False


class Recalled(Event):
    """The debate was given standing facts and past decisions. It refers to them, and holds no copies."""

    type: Literal["recalled"] = "recalled"
    facts: list[FactRef] = []
    decisions: list[Source] = []
    can_search: bool = False  # there are more decisions, for speakers to search
    connector_tools: list[ConnectorTool] = Field([], exclude_if=lambda tools: not tools)
    brief: Brief | None = None  # of the debate that it reopens, if the team had changed it
    places: list[str] = []  # the channels that all this came from
    notes: list[Text] = []


class StepTaken(Event):
    """A model was called, or something else was done that a replay must not repeat. A step's last one counts."""

    during = ("running", "cancelled", *ENDED)  # calls under way at a cancel are paid for, so they are counted
    type: Literal["step_taken"] = "step_taken"
    step: str
    began: Moment = 0  # for a call to a speaker; `at` is when it ended
    fingerprint: str = ""  # of the data that went in
    value: JsonValue = None
    seat: Text = ""
    speaker: str = ""
    staff: bool = False
    calls: list[Usage] = []
    failure: Failure | None = None
    interrupted: bool = False  # it has no result, and is here for its calls alone

    @property
    def calls_tools(self) -> bool:
        """Whether the model called tools in place of answering."""
        return isinstance(self.value, dict) and "tool_calls" in self.value


class SourcesRead(Event):
    """Links were fetched, or the web was searched."""

    during = ("running", *ENDED)
    type: Literal["sources_read"] = "sources_read"
    step: str
    fingerprint: str = ""
    sources: list[Source] = []
    queries: list[str] = []
    notes: list[Text] = []


class TableProfiled(Event):
    during = ("running", *ENDED)
    type: Literal["table_profiled"] = "table_profiled"
    source: Source
    profile: Profile


class ToolRan(Event):
    """One call of a tool. Its result stands for as long as the step that made the call does."""

    during = ("running", *ENDED)
    type: Literal["tool_ran"] = "tool_ran"
    request: str  # the key of the step that asked
    seat: Text = ""
    result: ToolResult


class FirstTake(Event):
    """The first answer came in. It holds how that begins."""

    type: Literal["first_take"] = "first_take"
    text: str


class Shown(Event):
    """The base of the events that a mode posts in the thread. The steps before one are never taken again."""

    step: str
    brief: Brief | None = None  # the brief from here on
    speeches: list[Speech] = []
    first_answers: list[FirstAnswer] = []
    checked: list[Claim] = []  # earlier claims whose support check has come in since the last reply
    ledger: list[Claim] = []  # earlier claims that this reply finds more evidence for
    notices: list[Text] = []
    documents: Documents = {}

    @property
    def claims(self) -> list[Claim]:
        return [*(claim for speech in self.speeches for claim in speech.claims), *self.ledger]

    @property
    def rows(self) -> list[Claim]:
        """The claims that it adds to the ledger, or changes there."""
        return [*self.checked, *self.claims]


class Briefed(Shown):
    type: Literal["briefed"] = "briefed"
    brief: Brief
    not_argued: dict[str, str] = {}  # the options that get no side, each with the reason


class RoundClosed(Shown):
    """A round's speeches are in. Round 0 is preparation, and is not counted."""

    during = ("running", *ENDED)  # what someone adds after the verdict is argued too
    type: Literal["round_closed"] = "round_closed"
    number: int
    title: Text


class Reported(Shown):
    """A mode posted something other than a round: a changed brief, an analysis, a scorecard."""

    type: Literal["reported"] = "reported"
    title: Text
    sections: list[Section] = []


class Ruled(Event):
    """The verdict is in, and the vote opens."""

    then = "voting"
    type: Literal["ruled"] = "ruled"
    verdict: Verdict
    documents: Documents = {}
    checked: list[Claim] = []
    brief: Brief | None = None  # if the team has changed it
    heard: int = 0  # how many of the team's additions it took in
    deadline: Moment


class Finished(Event):
    """The debate ended without a verdict, because its mode's scope has none."""

    then = "finished"
    type: Literal["finished"] = "finished"


class Failed(Event):
    then = "failed"
    type: Literal["failed"] = "failed"
    failures: list[Failure]
    replaceable: bool = False  # the moderator or judge failed, and another model could take the chair
    absent: list[Text] = []  # the sides that have not been heard, and without which the asker may go on

    @property
    def final(self) -> bool:
        """Whether Retry would only fail again, so that the debate has to start anew."""
        return any(failure.kind in ("outdated", "diverged") for failure in self.failures)


class Retried(Event):
    during = ("failed",)
    then = "running"
    type: Literal["retried"] = "retried"
    chair: SpeakerRef | None = None
    without_absent: bool = False  # the asker chose to go on without the sides that were not heard


class Cancelled(Event):
    during = ("open", "running", "failed")
    then = "cancelled"
    type: Literal["cancelled"] = "cancelled"
    by: Person
