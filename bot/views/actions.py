"""What a button or a form asks for. Buttons that are already posted hold the encoded form, so it never changes."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from engine.text.words import Refusal


class Verb(StrEnum):
    NEW = "new"
    EDIT = "edit"
    CONFIRM = "confirm"
    LOOK_UP = "look_up"
    HELP = "help"
    FACT = "fact"
    SETTINGS = "settings"
    MODE = "mode"
    HISTORY = "history"
    CONTEXT = "context"
    PROPOSE = "propose"
    REWORD = "reword"
    CORRECT = "correct"
    WEIGH = "weigh"
    RESULT = "result"
    FOLLOW = "follow"
    CANCEL = "cancel"
    HASTEN = "hasten"
    WRAP_UP = "wrap_up"
    RETRY = "retry"
    GO_ON = "go_on"
    AGAIN = "again"
    ANSWER = "answer"
    PICK = "pick"
    SKIP = "skip"
    PROMPT = "prompt"
    VOTE = "vote"
    BALLOT = "ballot"
    YES_IF = "yes_if"
    REVISE = "revise"
    CLOSE = "close"
    CLOSE_NOW = "close_now"
    UNDO_CLOSE = "undo_close"
    RUN_OFF = "run_off"
    EXTEND = "extend"
    SETTLE = "settle"
    ASSIGN = "assign"
    REVIEW = "review"
    PREMISE = "premise"
    REOPEN_ON = "reopen_on"
    SHARE = "share"
    SAME = "same"
    MUTE = "mute"
    UNMUTE = "unmute"
    ASK = "ask"
    REOPEN = "reopen"
    DEEPEN = "deepen"
    ARGUE = "argue"
    REAFFIRM = "reaffirm"
    DETAILS = "details"
    EVIDENCE = "evidence"
    EXPORT = "export"
    DELETE = "delete"
    WITHDRAW = "withdraw"
    SUPERSEDE = "supersede"
    PRIVATE = "private"
    WHICH = "which"
    NEITHER = "neither"
    CHANGE = "change"
    FILES = "files"
    SUMMARY = "summary"
    SIGN = "sign"
    DROP = "drop"
    DONT_KNOW = "dont_know"
    PASS_ON = "pass_on"
    ASK_THEM = "ask_them"
    TAKE = "take"
    GO_AHEAD = "go_ahead"


@dataclass(frozen=True)
class Action:
    """What a click asks for, and of which debate. A button holds it encoded."""

    verb: Verb
    target: str = ""  # the id of a debate, a draft or a standing fact
    subject: str = ""  # a mode, ballot id, event key, format, page, workspace or the like; it may hold colons
    choice: str = ""  # for VOTE, PICK and SUPERSEDE alone
    server: str = ""  # the platform's id of the target's workspace, for a button in a direct message

    def about(self, workspace: str) -> Self:
        """The same action, which names its target's workspace."""
        return replace(self, server=workspace.partition(":")[2]) if self.target else self

    def encode(self) -> str:
        target = f"{self.target}@{self.server}" if self.server else self.target
        segments = [self.verb.value, target, self.subject, self.choice]
        while not segments[-1]:
            segments.pop()
        return ":".join(segments)

    @classmethod
    def decode(cls, text: str) -> Self:
        """Reads a button's value. Raises a Refusal for a verb that this version does not know."""
        name, _, rest = text.partition(":")
        try:
            verb = Verb(name)
        except ValueError:
            raise Refusal("refusal.old_button") from None
        place, _, subject = rest.partition(":")
        target, _, server = place.partition("@")
        if verb in (Verb.VOTE, Verb.PICK, Verb.SUPERSEDE) and ":" in subject:
            subject, _, choice = subject.rpartition(":")
            return cls(verb, target, subject, choice, server)
        return cls(verb, target, subject, server=server)
