"""`moot doctor --rehearse` in a Slack channel."""

import asyncio
import json
import logging
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from bot.chat.findings import Finding
from bot.chat.rehearsal.samples import script
from bot.settings.settings import Settings
from bot.slack import renderer
from bot.slack.api import SILENCE, SlackApi, patiently
from bot.slack.errors import PlatformError, code_of
from bot.slack.markup import attachment_of
from bot.slack.messages import Messages
from bot.views.posts import File, Post
from bot.views.words import Wording
from engine.text.words import Refusal
from jobs.service import Blocked, Missing, Place, Rejected, Throttled, Uncertain

WORKSPACE = "rehearsal"  # there is one token, so any name will do
LONGEST_WAIT = 10  # seconds, for a rate limit
LAST_TIDYING_SECONDS = 20
SHARING_SECONDS = 5
REPORT = "This is a fault in Moot. Please report this line."
BY_HAND = "Delete what is left of the rehearsal by hand."
Step = Callable[[], Awaitable[object]]
log = logging.getLogger(__name__)


class Failed(Exception):
    """Slack took the request, and the result is wrong."""

    def __init__(self, what: str, cure: str) -> None:
        self.what, self.cure = what, cure


async def rehearse(settings: Settings, channel: str) -> AsyncIterator[Finding]:
    if not settings.slack_bot_token:
        advice = "For this command, set it to the bot token of the channel's workspace."
        yield Finding("fail", "Slack: a rehearsal needs SLACK_BOT_TOKEN", advice)
        return

    api = SlackApi.with_token(settings.slack_api_url, settings.slack_bot_token)
    rehearsal = Rehearsal(api, channel)
    async with api.session:
        try:
            async for finding in rehearsal.findings():
                yield finding
        except BaseException:
            await rehearsal.abandon()
            raise


class Rehearsal:
    def __init__(self, api: SlackApi, channel: str) -> None:
        self._api = api
        self._messages = Messages(api)
        self._script = script()
        self._channel = Place(WORKSPACE, channel)
        self._thread = self._channel
        self._began = time.time()
        self._posted: dict[str, tuple[Place, str]] = {}  # by message id: where it is, and its label
        self._unanswered: dict[str, Place] = {}  # by label: posts that may have been made
        self._files: list[str] = []

    async def findings(self) -> AsyncIterator[Finding]:
        for what, step in self._steps():
            try:
                await step()
            except (Failed, *PlatformError) as error:
                finding = _failure(what, error)
                if self._can_go_on(step, error):
                    yield finding
                    continue
                yield replace(finding, advice=f"{finding.advice} The rehearsal stops here.")
                break
            yield Finding("ok", f"Slack: can {what}")
        if self._posted or self._unanswered:
            try:
                await self._tidy()
            except Failed as failed:
                yield _failure("delete what it posted", failed)
            else:
                yield Finding("ok", "Slack: can delete what it posted")

    def _steps(self) -> Iterator[tuple[str, Step]]:
        (first, opening), *later = self._script.cards.items()
        yield "be in the channel", self._join
        yield f"post the {first}", partial(self._open, opening)
        for name, post in later:
            yield f"edit it into the {name}", partial(self._edit, post)
        for name, post in self._script.replies.items():
            yield f"post the {name} in its thread", partial(self._post, self._thread, post)
        yield "read the channel back", partial(self._read_back, self._channel)
        yield "read the thread back", partial(self._read_back, self._thread)
        for name, file in self._script.files.items():
            yield f"upload and download {name}", partial(self._upload, file)
        for name, post in (self._script.cards | self._script.replies).items():
            yield f"validate the {name}, formatted and plain", partial(self._validate_post, post)
        for name, form in self._script.forms.items():
            view = renderer.modal(form, Wording(), form.action.encode())
            yield f"validate the form: {name}", partial(self._validate, view=view)

    def _can_go_on(self, step: Step, error: Exception) -> bool:
        if step == self._join:  # a bot that may not join can still post, if the channel and the token are right
            return isinstance(error, Blocked) and error.key not in ("blocked.slack_invite", "blocked.token")
        return bool(self._thread.thread) and not _is_silence(error)

    async def abandon(self) -> None:
        """For a rehearsal that is cut short, and can give no more findings."""
        try:
            await asyncio.wait_for(self._tidy(), LAST_TIDYING_SECONDS)
        except (Failed, TimeoutError):
            log.error("the rehearsal may have left messages in %s; delete them by hand", self._channel.channel)

    async def _call(self, method: str, /, **arguments: Any) -> Any:
        return await patiently(partial(self._api.call, WORKSPACE, method, **arguments), LONGEST_WAIT)

    async def _join(self) -> None:
        info = await self._call("conversations_info", channel=self._channel.channel)
        if not info["channel"].get("is_member"):
            await self._call("conversations_join", channel=self._channel.channel)

    async def _open(self, post: Post) -> None:
        self._thread = Place(WORKSPACE, self._channel.channel, await self._post(self._channel, post))

    async def _post(self, place: Place, post: Post) -> str:
        (page,) = renderer.pages(post)
        label = f"rehearsal-{secrets.token_hex(4)}"
        self._unanswered[label] = place
        try:
            message = await patiently(partial(self._messages.send, place, label, page.body), LONGEST_WAIT)
        except (Blocked, Missing, Rejected, Throttled):
            del self._unanswered[label]
            raise
        del self._unanswered[label]
        self._posted[message] = (place, label)
        return message

    async def _edit(self, post: Post) -> None:
        (page,) = renderer.pages(post)
        card = self._thread.thread
        _, label = self._posted[card]
        await patiently(partial(self._messages.edit, self._channel, card, label, page.body), LONGEST_WAIT)

    async def _read_back(self, place: Place) -> None:
        there = [(message, label) for message, (where, label) in self._posted.items() if where == place and label]
        if not there:
            raise Failed("nothing could be posted there", "See the lines above.")
        message, label = there[-1]
        if await self._messages.read_back(place, label, self._began) != message:
            raise Failed("the post came back without its label, so a lost answer can double a post", REPORT)

    async def _upload(self, file: File) -> None:
        uploaded = await self._call(
            "files_upload_v2",
            channel=self._channel.channel,
            thread_ts=self._thread.thread,
            filename=file.name,
            content=file.data,
        )
        self._files.append(uploaded["file"]["id"])
        await self._download(uploaded["file"]["id"], file.data)

    async def _download(self, file_id: str, sent: bytes) -> None:
        attachment = attachment_of((await self._call("files_info", file=file_id))["file"])
        cure = "Check that the network lets Moot reach files.slack.com, files-origin.slack.com and slack-files.com."
        try:
            received = await self._api.download(WORKSPACE, attachment)
        except Refusal as refusal:
            raise Failed(str(refusal), cure) from refusal
        if received != sent:
            raise Failed("it came back changed", "Check any proxy between Moot and Slack.")

    async def _validate_post(self, post: Post) -> None:
        for page in renderer.pages(post):
            await self._validate(blocks=page.body["blocks"])
            await self._validate(blocks=page.plain["blocks"])

    async def _validate(self, **surface: object) -> None:
        # The SDK's own method puts all this in the address, which has a limit.
        fields = {name: json.dumps(value) for name, value in surface.items()}
        await self._call("api_call", api_method="blocks.validate", data=fields)

    async def _tidy(self) -> None:
        """Goes on past any failure but silence. Replies go before their parent, which would otherwise leave a mark."""
        failures: list[Exception] = []

        async def attempt(step: Awaitable[None]) -> None:
            try:
                await step
            except PlatformError as error:
                if _is_silence(error):
                    raise Failed(_why(error), BY_HAND) from error
                failures.append(error)

        for label in list(self._unanswered):
            await attempt(self._recover(label))
        for file in list(self._files):
            await attempt(self._note_shares(file))
            await attempt(self._delete_file(file))
        for message in sorted(self._posted, key=float, reverse=True):
            await attempt(self._delete(message))
        if failures:
            raise Failed(_why(failures[0]), BY_HAND)

    async def _recover(self, label: str) -> None:
        place = self._unanswered[label]
        if message := await self._messages.read_back(place, label, self._began):
            self._posted[message] = (place, label)
        del self._unanswered[label]

    async def _note_shares(self, file: str) -> None:
        """The message that shows a file outlives it, and Slack makes that message a moment after the upload."""
        for _ in range(SHARING_SECONDS):
            shares = (await self._call("files_info", file=file))["file"].get("shares", {})
            if found := [each for kind in shares.values() for each in kind.get(self._channel.channel, [])]:
                self._posted |= {each["ts"]: (self._thread, "") for each in found}
                return
            await asyncio.sleep(1)

    async def _delete_file(self, file: str) -> None:
        await self._call("files_delete", file=file)
        self._files.remove(file)

    async def _delete(self, message: str) -> None:
        await self._messages.delete(self._channel, message)
        del self._posted[message]


def _failure(what: str, error: Exception) -> Finding:
    if isinstance(error, Failed):
        return Finding("fail", f"Slack: cannot {what}: {error.what}", error.cure)
    if isinstance(error, Throttled):
        advice = f"Rehearse again in {error.seconds:.0f} seconds."
        return Finding("warn", f"Slack: could not try to {what}: {_why(error)}", advice)
    return Finding("fail", f"Slack: cannot {what}: {_why(error)}", _cure(error))


def _is_silence(error: Exception) -> bool:
    return code_of(error).endswith("TimeoutError")


def _why(error: Exception) -> str:
    if _is_silence(error):
        return f"Slack gave no answer in {SILENCE} seconds"
    if code_of(error).endswith("Error"):  # the name of an exception, and none of Slack's codes
        return f"no answer came from Slack ({error.__cause__})"
    return str(error.__cause__ or "the message is gone")


def _cure(error: Exception) -> str:
    match error:
        case Blocked(key="blocked.slack_invite"):
            return "Check the channel's id. In a private channel, type /invite @Moot."
        case Blocked(key="blocked.slack_scope"):
            return f"The app lacks {error.values['scope']}. Update it with `moot manifest`, and install it again."
        case Blocked():
            return Wording()(error.key, **error.values)
        case Uncertain():
            return "Check the network, SLACK_API_URL and Slack's status, and rehearse again."
        case Missing():
            return "Someone deleted a message of the rehearsal. Rehearse again."
    return REPORT
