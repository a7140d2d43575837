"""What an erasure leaves in a journal. These are written with the whole journal, and never appended."""

from typing import Literal

from engine.record.events.base import BaseEvent


class Restarted(BaseEvent):
    """The verdict was removed while the vote was open, and is being written again."""

    during, then = (), "running"
    type: Literal["restarted"] = "restarted"
    choices: list[str] = []  # the options to argue, so that the votes on them keep their meaning


class Erased(BaseEvent):
    """Something was taken out of the journal. Whoever reads this event in a journal's tail must read all anew."""

    during = ()
    type: Literal["erased"] = "erased"
    by_models_too: bool = False  # what they wrote after reading it is gone as well
    written_again: bool = False
    options: list[str] = []  # of the decision's ballot, in the places by which votes name them
