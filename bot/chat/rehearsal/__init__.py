"""`moot doctor --rehearse`: tries each kind of post and file in a real channel, then deletes what it posted."""

import asyncio
import logging
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.chat.findings import Finding
from bot.chat.publisher import ChatPublisher, patiently
from bot.chat.rehearsal.samples import ASKER, NOTICE, chart_post, samples
from bot.settings.settings import Settings
from bot.views.posts import File, Post, plain
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.service import Attachment, Blocked, Body, Missing, Place, Rejected, Throttled

WORKSPACE = "rehearsal"  # there is one token, so any name will do
LONGEST_WAIT = 10  # seconds, for a rate limit
LAST_CLEAN_UP_SECONDS = 20
REPORT = "This is a fault in Moot. Please report this line."
BY_HAND = "Delete what is left of the rehearsal by hand."
log = logging.getLogger(__name__)


class Failed(Exception):
    """Why a step failed, and what the operator can do about it. With `stops`, no later step is worth trying."""

    def __init__(self, cause: str, cure: str, *, stops: bool = False) -> None:
        self.cause = cause
        self.cure = cure
        self.stops = stops


@dataclass(frozen=True)
class Step:
    what: str  # completes "Slack: can …"
    run: Callable[[], Awaitable[object]]
    needed: bool = False  # the rehearsal stops if it fails
    remark: str = ""  # shown if it works


@dataclass
class Sent:
    """A message or a file that has to be deleted afterwards."""

    place: Place
    label: str
    id: str = ""  # empty if the platform's answer was lost
    shared: bool = True  # false for a picture's file, for which the platform posts no message


class Rehearsal(ABC):
    """Posts, edits, finds and deletes through the platform's publisher. A subclass adds what a publisher cannot do."""

    name: str
    publisher: ChatPublisher
    errors: tuple[type[Exception], ...]  # all that a request to the platform can raise
    cure_if_not_found: str  # for a post that cannot be read back
    cure_if_not_downloaded: str

    def __init__(self, settings: Settings, channel: str) -> None:
        self.settings = settings
        self.samples = samples()
        self.asker = ASKER
        self.channel = Place(WORKSPACE, channel)
        self.thread: Place | None = None
        self.card = ""  # the id of the channel message
        self.sent: list[Sent] = []
        self.began = time.time()

    @classmethod
    async def run(cls, settings: Settings, channel: str) -> AsyncIterator[Finding]:
        """Yields a finding for each step. It cleans up after a failure too, and when it is cancelled."""
        rehearsal = cls(settings, channel)
        try:
            async for finding in rehearsal._findings():
                yield finding
        except BaseException:
            await rehearsal._abandon()
            raise
        finally:
            await rehearsal.publisher.close()

    @abstractmethod
    def first_steps(self) -> Iterator[Step]:
        """The steps that get the bot into the channel."""

    @abstractmethod
    def last_steps(self) -> Iterator[Step]:
        """The steps that check the forms, which cannot be opened without someone's click."""

    @abstractmethod
    async def upload(self, sent: Sent, file: File) -> Attachment:
        """Uploads the file to `sent.place`, and sets `sent.id` as soon as it is known."""

    @abstractmethod
    async def download(self, attachment: Attachment) -> bytes: ...

    @abstractmethod
    def explain(self, error: Exception) -> Failed:
        """The cause and the cure of one of `errors`."""

    async def open_thread(self) -> str:
        opened = ev.Opened(question="Rehearsal", channel=self.channel.channel, asker=self.asker)
        return await self.publisher.open_thread(Debate(opened), self.card)

    async def find(self, sent: Sent) -> str | None:
        return await self.publisher.find(sent.place, sent.label, self.began, "")

    async def delete(self, sent: Sent) -> None:
        if message := sent.id or await self.find(sent):
            await self.publisher.remove(sent.place, message)

    async def clean_up(self) -> Finding:
        """Deletes all that it can, newest first, since a message that still has replies would leave a mark."""
        causes = []
        for sent in self.sent[::-1]:
            try:
                await self.delete(sent)
                self.sent.remove(sent)
            except self.errors as error:
                failed = self.explain(error)
                causes.append(failed.cause)
                if failed.stops:
                    break
        if causes:
            return Finding("fail", f"{self.name}: cannot delete what it posted: {causes[0]}", BY_HAND)
        return Finding("ok", f"{self.name}: can delete what it posted")

    async def _findings(self) -> AsyncIterator[Finding]:
        for step in self._steps():
            finding, stops = await self._try(step)
            if stops:
                yield replace(finding, advice=f"{finding.advice} The rehearsal stops here.")
                break
            yield finding
        if self.sent:
            yield await self.clean_up()

    async def _try(self, step: Step) -> tuple[Finding, bool]:
        """Runs a step. Returns its finding, and whether the rehearsal has to stop."""
        try:
            await step.run()
        except Throttled as throttled:
            text = f"{self.name}: could not try to {step.what}: it is rate limited"
            return Finding("warn", text, f"Rehearse again in {throttled.seconds:.0f} seconds."), step.needed
        except Failed as error:
            failed = error
        except self.errors as error:
            failed = self.explain(error)
        else:
            return Finding("ok", f"{self.name}: can {step.what}", step.remark), False
        finding = Finding("fail", f"{self.name}: cannot {step.what}: {failed.cause}", failed.cure)
        return finding, step.needed or failed.stops

    async def _abandon(self) -> None:
        """Cleans up after a rehearsal that was cut short, and so can give no more findings."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.clean_up(), LAST_CLEAN_UP_SECONDS)
        if self.sent:
            log.error("the rehearsal may have left messages in %s; delete them by hand", self.channel.channel)

    def _steps(self) -> Iterator[Step]:
        """Yields the steps in order. It is lazy, because later steps use what earlier ones posted."""
        yield from self.first_steps()
        (name, first), *later = self.samples.cards.items()
        yield Step(f"post the {name}", partial(self._post_card, first), needed=True)
        for name, post in later:
            yield Step(
                f"edit it into the {name}", partial(self._edit, self.sent[0], self.publisher.pages(post)[0].body)
            )
        yield Step("read the channel back", partial(self._read_back, self.channel))
        yield Step("open a thread", self._enter_thread)
        if self.thread:
            yield from self._steps_in(self.thread)
        yield from self.last_steps()

    def _steps_in(self, thread: Place) -> Iterator[Step]:
        for name, post in self.samples.replies.items():
            yield Step(f"post and edit the {name} in its thread", partial(self._post_and_edit, thread, post))
        yield Step("post a chart, and keep it through an edit", partial(self._post_chart, thread))
        (page,) = self.publisher.pages(plain("\n".join([NOTICE] * 20)))  # long enough that Discord's comes with a file
        yield Step("post the plain fallback of a long post", partial(self._post, thread, page.plain))
        yield Step("read the thread back", partial(self._read_back, thread))
        for name, file in self.samples.files.items():
            yield Step(f"upload and download {name}", partial(self._upload_and_download, thread, file))

    @contextmanager
    def _sending(self, place: Place) -> Iterator[Sent]:
        """Notes a message before it is sent, because its answer may be lost, and forgets it if it is refused."""
        sent = Sent(place, f"rehearsal-{secrets.token_hex(6)}")
        self.sent.append(sent)
        try:
            yield sent
        except (Blocked, Missing, Rejected, Throttled):
            if not sent.id:
                self.sent.remove(sent)
            raise

    async def _post(self, place: Place, body: Body) -> Sent:
        with self._sending(place) as sent:
            sent.id = await patiently(partial(self.publisher.send, place, sent.label, body), LONGEST_WAIT)
        return sent

    async def _edit(self, sent: Sent, body: Body) -> None:
        await patiently(partial(self.publisher.edit, sent.place, sent.id, sent.label, body), LONGEST_WAIT)

    async def _post_card(self, post: Post) -> None:
        self.card = (await self._post(self.channel, self.publisher.pages(post)[0].body)).id

    async def _enter_thread(self) -> None:
        self.thread = replace(self.channel, thread=await self.open_thread())

    async def _post_and_edit(self, place: Place, post: Post) -> None:
        for page in self.publisher.pages(post):
            await self._edit(await self._post(place, page.body), page.body)

    async def _post_chart(self, place: Place) -> None:
        async def note(file: str) -> None:
            self.sent.append(Sent(place, "", file, shared=False))

        (page,) = self.publisher.pages(chart_post())
        assert page.picture
        drawing = await page.picture.draw()
        body = page.picture.body(drawing, await self.publisher.upload(place, drawing.png, note))
        await self._edit(await self._post(place, body), body)

    async def _read_back(self, place: Place) -> None:
        posted = [each for each in self.sent if each.place == place and each.id and each.shared]
        if not posted:
            raise Failed("nothing could be posted there", "See the lines above.")
        if await self.find(posted[-1]) != posted[-1].id:
            raise Failed("the post was not found, so a lost answer can double a post", self.cure_if_not_found)

    async def _upload_and_download(self, place: Place, file: File) -> None:
        with self._sending(place) as sent:
            attachment = await self.upload(sent, file)
        try:
            received = await self.download(attachment)
        except Refusal as refusal:
            raise Failed(str(refusal), self.cure_if_not_downloaded) from refusal
        if received != file.data:
            raise Failed("it came back changed", f"Check any proxy between Moot and {self.name}.")
