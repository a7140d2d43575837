"""The one object that a front end is given."""

from jobs.runtime import Runtime
from jobs.service.access import Access
from jobs.service.channels import ChannelControls
from jobs.service.controls import Controls
from jobs.service.debates import Debates
from jobs.service.decisions import Decisions
from jobs.service.drafts import Drafts
from jobs.service.erasure import Erasures
from jobs.service.mentions import Mentions
from jobs.service.private_answers import PrivateAnswers
from jobs.service.speakers import Speakers
from jobs.service.standing_facts import StandingFacts
from jobs.service.team_input import TeamInput
from jobs.service.usage import Usage
from jobs.service.votes import Votes
from jobs.service.workers import Workers
from jobs.storage.backup import Backup


class Service:
    """Everything that a front end can do. Each attribute but `backup` has a file of its name in this folder.

    Any call may raise a Refusal, which tells the person why, or a StorageError.
    """

    def __init__(self, runtime: Runtime) -> None:
        self.access = Access(runtime)
        self.speakers = Speakers(runtime)
        self.debates = Debates(runtime)
        self.drafts = Drafts(runtime, self.debates, self.speakers)
        self.mentions = Mentions(runtime, self.debates, self.access)
        self.controls = Controls(runtime, self.debates)
        self.team_input = TeamInput(runtime)
        self.private_answers = PrivateAnswers(runtime, self.access, self.team_input)
        self.decisions = Decisions(runtime)
        self.erasure = Erasures(runtime, self.debates)
        self.votes = Votes(runtime, self.erasure)
        self.channels = ChannelControls(runtime)
        self.standing_facts = StandingFacts(runtime)
        self.usage = Usage(runtime)
        self.workers = Workers(runtime)
        self.backup = Backup(runtime.connection, runtime.secrets)
