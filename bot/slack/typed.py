"""A person's message as it now stands, whichever event told of it."""

from dataclasses import dataclass
from typing import Self

from bot.slack.layout import Payload
from bot.slack.markup import without_bot

BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")


@dataclass(frozen=True)
class Typed:
    message: Payload  # without the mention of the bot
    addressed: bool
    direct: bool
    changed: bool
    deleted: bool
    previewed: bool  # only what Slack shows under it has changed

    @classmethod
    def of(cls, event: Payload, bot: str) -> Self | None:
        """None for a bot's message, for Slack's own notes, and for a change that does not show."""
        edited, deleted = (event.get("subtype") == each for each in ("message_changed", "message_deleted"))
        previous = event.get("previous_message", {})
        message = previous if deleted else event["message"] if edited else event
        if message.get("bot_id") or not message.get("user") or message.get("subtype") not in BY_PEOPLE:
            return None
        content = _content({} if deleted else message)
        previewed = edited and _typed(content) == _typed(_content(previous))
        if previewed and content["attachments"] == previous.get("attachments", []):
            return None
        words = without_bot(content["text"], bot)
        addressed = words != content["text"]
        content["text"] = words
        direct = event.get("channel_type") == "im"
        return cls(message | content, addressed, direct, edited or deleted, deleted, previewed)

    @property
    def thread(self) -> str:
        """The one that it replies in."""
        thread: str = self.message.get("thread_ts", "")
        return "" if thread == self.message["ts"] else thread

    @property
    def thread_by(self) -> str:
        """Who wrote the thread's first message. A reply that also went to the channel has that message as `root`."""
        user: str = self.message.get("parent_user_id") or self.message.get("root", {}).get("user", "")
        return user


def _content(message: Payload) -> Payload:
    files = [file for file in message.get("files", []) if file.get("mode") != "tombstone"]  # that one was deleted
    shown = {name: message.get(name, []) for name in ("blocks", "attachments")}
    return {"text": message.get("text", ""), "files": files, **shown}


def _typed(content: Payload) -> tuple[object, ...]:
    tables = [each.get("rows") for each in content["blocks"] if "rows" in each]
    return content["text"], content["files"], tables
