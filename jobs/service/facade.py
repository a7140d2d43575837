"""The one object that a front end is given."""

from jobs.runtime import Runtime
from jobs.service.admission import Admission
from jobs.service.channel_settings import Administering
from jobs.service.correcting import Correcting
from jobs.service.decisions import Decisions
from jobs.service.deleting import Deleting
from jobs.service.direct_messages import DirectMessages
from jobs.service.drafts import Drafts
from jobs.service.finder import Finder
from jobs.service.following_through import FollowingThrough
from jobs.service.installations import Installations
from jobs.service.listening import Listening
from jobs.service.routing import Routing
from jobs.service.speakers import Speakers
from jobs.service.standing import Standing
from jobs.service.starting import Starting
from jobs.service.steering import Steering
from jobs.service.voting import Voting
from jobs.service.withdrawing import Withdrawing
from jobs.service.workers import Workers
from jobs.service.workspaces import Workspaces
from jobs.storage.backup import Backup


class Service:
    """Any call may raise a Refusal, which tells the person why, or a StorageError."""

    def __init__(self, runtime: Runtime) -> None:
        self.finder = Finder(runtime)
        self.decisions = Decisions(runtime, self.finder)
        self.standing = Standing(runtime)
        self.administering = Administering(runtime)
        self.speakers = Speakers(runtime)
        self.starting = Starting(runtime, self.finder)
        self.drafts = Drafts(runtime, self.starting, self.speakers)
        self.steering = Steering(runtime)
        self.listening = Listening(runtime)
        self.correcting = Correcting(runtime, self.listening)
        self.voting = Voting(runtime)
        self.following_through = FollowingThrough(runtime)
        self.direct_messages = DirectMessages(runtime)
        self.deleting = Deleting(runtime, self.finder)
        self.withdrawing = Withdrawing(runtime, self.finder)
        self.workspaces = Workspaces(runtime)
        self.routing = Routing(runtime, self.starting, self.workspaces)
        self.admission = Admission(runtime)
        self.installations = Installations(runtime, self.admission)
        self.workers = Workers(runtime)
        self.backup = Backup(runtime.connection, runtime.secrets)
