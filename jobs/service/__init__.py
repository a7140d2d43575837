"""All that a front end may call, and every rule on who may do what."""

from redis.exceptions import RedisError as StorageError

from engine.modes.options import Option, typed_options
from jobs.audience import FRESH_SECONDS, Channels, Unanswered
from jobs.delivery.publisher import (
    ALERT,
    ARGUMENT,
    CARD,
    DIRECT,
    Blocked,
    Body,
    Drawing,
    Item,
    Missing,
    Page,
    Picture,
    Place,
    Publisher,
    Rejected,
    Throttled,
    Uncertain,
)
from jobs.history import KEPT_SECONDS, File, History, Message, Shared, ranked
from jobs.limits.rates import Rate
from jobs.service.access import Installations, Installed, Ownership
from jobs.service.actor import Actor
from jobs.service.channels import ModeNotAllowed
from jobs.service.drafts import ChatThread, Draft, Proposal, Said
from jobs.service.erasure import Withdrawn
from jobs.service.facade import Service
from jobs.service.materials import Attachment, Download, Quoted
from jobs.service.options import MENTION, UNIT, People, duration, near, note_mention, read_options, read_value
from jobs.service.private_answers import Worded
from jobs.service.speakers import Offer
from jobs.service.standing_facts import MOST_FACT_CHARACTERS, MOST_FACTS
from jobs.service.team_input import Files, ThreadReply, is_aside, listens
from jobs.service.usage import Allowance, MonthOfUsage
from jobs.service.votes import LONGEST_REASON
from jobs.storage.backup import Fault, Lost
from jobs.storage.channels import ChannelSettings
from jobs.storage.connection import trouble_behind, what_is_full
from jobs.storage.embedded import EmbeddedError
from jobs.storage.export_file import BadExport, checked_export
from jobs.storage.journal_lines import Unreadable
from jobs.storage.keys import LOCAL
from jobs.storage.private_answers import ASKING, REMINDING
from jobs.storage.workspaces import SEEN_SECONDS
from jobs.worker.lists import Found, Listed
from jobs.worker.standing_facts import FactsHere

__all__ = [
    "ALERT",
    "ARGUMENT",
    "ASKING",
    "CARD",
    "DIRECT",
    "FRESH_SECONDS",
    "KEPT_SECONDS",
    "LOCAL",
    "LONGEST_REASON",
    "MENTION",
    "MOST_FACTS",
    "MOST_FACT_CHARACTERS",
    "REMINDING",
    "SEEN_SECONDS",
    "UNIT",
    "Actor",
    "Allowance",
    "Attachment",
    "BadExport",
    "Blocked",
    "Body",
    "ChannelSettings",
    "Channels",
    "ChatThread",
    "Download",
    "Draft",
    "Drawing",
    "EmbeddedError",
    "FactsHere",
    "Fault",
    "File",
    "Files",
    "Found",
    "History",
    "Installations",
    "Installed",
    "Item",
    "Listed",
    "Lost",
    "Message",
    "Missing",
    "ModeNotAllowed",
    "MonthOfUsage",
    "Offer",
    "Option",
    "Ownership",
    "Page",
    "People",
    "Picture",
    "Place",
    "Proposal",
    "Publisher",
    "Quoted",
    "Rate",
    "Rejected",
    "Said",
    "Service",
    "Shared",
    "StorageError",
    "ThreadReply",
    "Throttled",
    "Unanswered",
    "Uncertain",
    "Unreadable",
    "Withdrawn",
    "Worded",
    "checked_export",
    "duration",
    "is_aside",
    "listens",
    "near",
    "note_mention",
    "ranked",
    "read_options",
    "read_value",
    "trouble_behind",
    "typed_options",
    "what_is_full",
]
