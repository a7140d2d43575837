"""The events that an erasure leaves. They are written with the whole journal, and never appended."""

from typing import Literal

from pydantic import BaseModel

from engine.record.events.base import Event


class Restarted(Event):
    """The verdict was removed while the vote was open, and is being written again."""

    during = ()
    then = "running"
    type: Literal["restarted"] = "restarted"
    choices: list[str] = []  # the options to argue, so that the votes on them keep their meaning


class VoteTerms(BaseModel):
    """What the team is voting among, and which votes came before that was so. Votes are known by their keys."""

    options: set[str] = set()
    ruled_out: dict[str, set[str]] = {}  # each option that is barred or withdrawn, with the votes from before that
    earlier: set[str] = set()


class Erased(Event):
    """Something was taken out of the journal. A process that has read its earlier events must read them again."""

    during = ()
    type: Literal["erased"] = "erased"
    by_models_too: bool = False  # what they wrote after reading it is gone as well
    written_again: bool = False
    options: list[str] = []  # of the decision's ballot, in the places by which votes name them
    terms: VoteTerms | None = None  # as they were, to compare with those of the verdict that is written again
