"""Gets a message's picture ready, and deletes its file. A picture that fails is left out, and holds up nothing."""

import asyncio
import logging
from contextlib import suppress

from redis.exceptions import RedisError

from jobs.delivery.cursor import PICTURE, Cursor, Posted
from jobs.delivery.publisher import Blocked, Body, Picture, Place, Publisher, Rejected, Throttled, Uncertain
from jobs.storage.duties import LeaseLost

LONGEST_WAIT = 20  # seconds, for drawing and uploading together
log = logging.getLogger(__name__)


class PictureFile:
    """The picture of one message. Where it is uploaded apart, the cursor holds the file's id, for erasure to find."""

    def __init__(self, publisher: Publisher, cursor: Cursor, place: Place, message_key: str) -> None:
        self._publisher = publisher
        self._cursor = cursor
        self._place = place
        self._key = PICTURE + message_key

    async def body(self, picture: Picture, *, editing: bool) -> Body | None:
        """Returns the message with its picture, or None if that cannot be had in time. An edit uploads nothing."""
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                drawing = await picture.draw()
                if not editing and self._cursor[self._key].digest != picture.digest:
                    await self._upload(drawing.png, picture.digest)
                return picture.body(drawing, self._cursor[self._key].id)
        except (LeaseLost, RedisError):
            raise
        except Exception as error:
            log.warning("a picture is left out: %s", type(error).__name__)  # the error's words may quote the chart
            return None

    async def discard(self) -> None:
        """Deletes a file that the message does not show. If that fails, the next erasure tries again."""
        with suppress(Blocked, Rejected, Throttled, Uncertain):
            await self._delete()

    async def _upload(self, png: bytes, digest: str) -> None:
        async def note(file: str, digest: str = "") -> None:
            await self._cursor.write({self._key: Posted(id=file, digest=digest, channel=self._place.channel)})

        await self._delete()  # what an earlier try left
        if file := await self._publisher.upload(self._place, png, note):
            await note(file, digest)

    async def _delete(self) -> None:
        if file := self._cursor[self._key].id:
            await self._publisher.remove(self._place, file)
            await self._cursor.forget([self._key])
