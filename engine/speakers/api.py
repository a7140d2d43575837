"""Makes a streamed call to a model API, and repeats it with fewer features if the server objects."""

import asyncio
import re
import ssl
import time
from abc import abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from importlib import import_module
from typing import Any

import httpx2
from pydantic_core import from_json, to_json

from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.abilities import Abilities, Lowerings, declared, lower_effort, lowered
from engine.speakers.base import Exchange, Reply, Request, Speaker, SpeakerError, ToolCall, ToolRequest, speaker_prompt
from engine.speakers.endpoint import Endpoint, Price, priced
from engine.speakers.errors import error_for
from engine.speakers.model_names import family_of
from engine.speakers.schema import Addresses
from engine.text.plain import clean

Json = dict[str, Any]
Reader = Callable[[Request, AsyncIterator[Json], Usage], Awaitable[Reply]]
CONNECT_SECONDS = 15
CONNECTIONS = httpx2.Limits(max_connections=8_000, keepalive_expiry=30)  # a seat is often silent for one whole call
BETWEEN_IMPORTS = 0.05  # seconds for one SDK's first calls to leave, since importing the next starves the event loop
_IMPORTING = ThreadPoolExecutor(1, "moot-import")
MOST_MARKS = 4  # for the cache, in one request
LONGEST_EVENT = 2**20  # characters
_DATA = re.compile(r"^data:(.*(?:\ndata:.*)*)", re.MULTILINE)  # of one server-sent event
# How servers refuse an earlier exchange. Claude, for one, refuses its thinking once the prompt before it has changed.
_BAD_EXCHANGE = re.compile(
    r"signature|thinking`? block|reasoning_content|encrypted.content|after role 'tool'", re.IGNORECASE
)


class ApiSpeaker(Speaker):
    """A speaker behind a model API. A subclass writes the request's body and reads the reply's events.

    Its SDK takes a second or two to import, so that is done in a thread, at the first call.
    """

    streams = True
    _path: str
    _search_path: str
    _sdk_name: str
    _sdk: Any = None
    _client: Any = None
    _loading: Future[None] | None = None

    def __init__(
        self, endpoint: Endpoint, model: str, price: Price | None = None, can: Mapping[str, Any] | None = None
    ) -> None:
        abilities = declared(endpoint, model, can or {})
        self.ref = SpeakerRef(name=f"{endpoint.name}:{model}", family=family_of(model), sees=abilities.images)
        self.provider = endpoint.name
        self._endpoint = endpoint
        self._model = model
        self._price = price
        self._abilities = Lowerings(self.ref.name, abilities)
        self._is_claude = family_of(model) == "claude"
        self.may_search = endpoint.server in ("anthropic", "openai", "other") and not endpoint.direct

    @abstractmethod
    def _body(self, request: Request, can: Abilities) -> Json: ...

    @abstractmethod
    def _new_client(self) -> Any: ...

    @abstractmethod
    async def _reply(self, request: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
        """Reads a stream's events, or one whole reply. Notes in `so_far` what is billed even if the stream breaks."""

    @abstractmethod
    def _search_body(self, request: Request) -> Json: ...

    @abstractmethod
    def _found(self, whole: Json) -> tuple[list[str] | None, Usage]:
        """Returns the addresses in a reply of the provider's search tool, or None if it shows no search."""

    async def speak(self, request: Request) -> Reply:
        await self.warm_up()
        if request.web_search:
            return await self._search(request)
        first = can = self._abilities.current()
        if request.shares_front and can.cache != "none" and not request.advice:  # a second try has its schema enforced
            request = request.with_shared_front()
        objections = ""
        while True:
            body = self._fitted_body(request, can)
            try:
                reply = await self._call(request, self._path, body, self._reply)
            except SpeakerError as error:
                # A server that wants no key works without one, so only a refusal shows that it is missing.
                if error.kind == "bad_key" and self._endpoint.key_variable and not self._endpoint.api_key:
                    raise SpeakerError("no_key", self._endpoint.key_variable) from error
                if _BAD_EXCHANGE.search(error.blames) and any(map(self._carried, request.exchanges)):
                    request = replace(request, exchanges=tuple(map(_without_carried, request.exchanges)))
                    continue
                objections += error.blames
                if can.effort and (effort := lower_effort(request.effort, error.blames)):
                    request = replace(request, effort=effort)
                    continue
                lower = lowered(can, error.blames)
                while lower and self._fitted_body(request, lower) == body:  # what was not sent is not to blame
                    lower = lowered(lower, error.blames)
                if lower is None:
                    raise
                can = lower
            else:
                self._abilities.keep(request, first, can, objections)
                return reply

    def _fitted_body(self, request: Request, can: Abilities) -> Json:
        """Builds the body. Where tools rule out an enforced schema, a second try gives up the tools for the schema."""
        fitted = can.for_request(request)
        if request.advice and request.schema and can.output == "schema" and fitted.output != "schema":
            return self._body(replace(request, tools=()), can)
        return self._body(request, fitted)

    def _carried(self, exchange: Exchange) -> list[Json]:
        """Returns the assistant's messages of an exchange, if this speaker made the calls natively, by this API."""
        carried: Any = exchange.request.carried
        mine = isinstance(carried, dict) and carried.get("speaker") == self.ref.name
        return carried["messages"] if mine and carried.get("api") == self._path else []

    def _tool_request(self, calls: list[ToolCall], messages: list[Json]) -> ToolRequest | None:
        if not calls:
            return None
        carried: Json = {"speaker": self.ref.name, "api": self._path, "messages": messages}
        return ToolRequest(tool_calls=calls, carried=carried)

    def _arranged(self, request: Request, can: Abilities) -> Request:
        """Moves the exchanges that cannot be sent natively into the blocks, as text, and marks the latest two.

        In the result, marks count on from the blocks through the exchanges. Writing to a cache costs extra,
        so a turn that came with no marks gets its first only once it has called tools twice.
        """
        exchanges = request.exchanges
        if not exchanges:
            return request
        as_text = len(exchanges)
        while as_text and request.tools and can.tools != "json" and self._carried(exchanges[as_text - 1]):
            as_text -= 1
        last = len(request.blocks) + len(exchanges) - 1
        marks = list(request.marks)
        if len(exchanges) > 1:
            marks.append(last - 1)  # written by the previous call
        if request.offers_tools and marks:
            marks.append(last)
        blocks = (*request.blocks, *map(Exchange.as_text, exchanges[:as_text]))
        return replace(request, blocks=blocks, exchanges=exchanges[as_text:], marks=tuple(marks[-MOST_MARKS:]))

    def _system(self, request: Request, can: Abilities, *, with_schema: bool) -> str:
        system = request.system_text(with_schema=with_schema, with_tools=can.tools == "json")
        # Held to a schema, Claude can work a thing out only in its thinking, which it often skips unless it is asked.
        if self._is_claude and request.schema and request.effort != "low":
            return f"{system}\n\n{speaker_prompt('think')}"
        return system

    def cost(self, read: int, written: int) -> float | None:
        usage = Usage(model=self._model, input_tokens=read, output_tokens=written)
        return priced(self._endpoint, self._price, usage).cost

    async def warm_up(self) -> None:
        if self._loading is None:
            self._loading = _IMPORTING.submit(self._load)
            _IMPORTING.submit(time.sleep, BETWEEN_IMPORTS)
        if self._client is None:
            await asyncio.shield(asyncio.wrap_future(self._loading))

    def _load(self) -> None:
        self._sdk = import_module(self._sdk_name)
        self._client = self._new_client()

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _send(self, path: str, body: Json, timeout: httpx2.Timeout) -> httpx2.Response:
        """Posts the body and returns the response unread. An error status raises SpeakerError."""
        try:
            response: httpx2.Response = await self._client.post(
                path, content=to_json(body), cast_to=httpx2.Response, options={"timeout": timeout}, stream=True
            )
        except self._sdk.APIStatusError as error:
            raise _refusal(error.response) from error
        except self._sdk.APIConnectionError as error:
            raise _unanswered(error) from error
        return response

    async def _search(self, request: Request) -> Reply:
        """Runs the provider's own search tool, and replies with only the addresses that it found."""

        async def read(_: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
            (whole,) = [event async for event in events]
            urls, usage = self._found(whole)
            usage.model = clean(whole.get("model") or self._model)
            usage = priced(self._endpoint, self._price, usage)
            if urls is None:
                raise SpeakerError("no_search", usage=usage)
            return Reply(Addresses(urls=urls).model_dump_json(), usage)

        if not self._abilities.current().effort:
            request = replace(request, effort="")
        return await self._call(request, self._search_path, self._search_body(request), read)

    async def _call(self, request: Request, path: str, body: Json, read: Reader) -> Reply:
        timeout = httpx2.Timeout(request.silence, connect=min(CONNECT_SECONDS, request.silence))
        response = await self._send(path, body, timeout)
        so_far = Usage(interrupted=True)
        try:
            async with aclosing(_events(response)) as events:
                return await read(request, events, so_far)
        except SpeakerError as error:
            if error.usage is None and "event-stream" in response.headers.get("content-type", ""):
                error.usage = so_far
            raise
        except (httpx2.TransportError, self._sdk.APIConnectionError) as error:
            kind = "timeout" if _unanswered(error).kind == "timeout" else "broke_off"
            raise SpeakerError(kind, usage=so_far) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise SpeakerError("not_an_api") from error
        finally:
            await response.aclose()


def _without_carried(exchange: Exchange) -> Exchange:
    return replace(exchange, request=exchange.request.model_copy(update={"carried": None}))


def _unanswered(error: BaseException) -> SpeakerError:
    """Returns the error for a request that got no response: a bad certificate, a timeout or no connection."""
    cause: BaseException | None = error
    silent = False
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return SpeakerError("certificate")
        silent |= isinstance(cause, httpx2.ReadTimeout)
        cause = cause.__cause__
    return SpeakerError("timeout", usage=Usage(interrupted=True)) if silent else SpeakerError("unreachable")


def _refusal(response: httpx2.Response) -> SpeakerError:
    try:
        body = from_json(response.content)
    except ValueError:
        body = "" if "html" in response.headers.get("content-type", "") else response.text
    return error_for(response.status_code, body, response.headers)


async def _events(response: httpx2.Response) -> AsyncGenerator[Json, None]:
    # Plain JSON, not the SDKs' types: building those is much of a call's CPU, and compatible servers stray from them.
    if "event-stream" not in response.headers.get("content-type", ""):
        yield _checked(from_json(await response.aread()), response)
        return
    # Events are read many at a time. A reader that goes line by line takes more CPU than all the rest of a call.
    unfinished = ""
    response.encoding = "utf-8"  # which every event stream has
    async with aclosing(response.aiter_text()) as texts:  # type: ignore[type-var]
        async for text in texts:
            whole, _, unfinished = (unfinished + text).replace("\r\n", "\n").rpartition("\n\n")
            if len(unfinished) > LONGEST_EVENT:
                raise httpx2.ReadError("An event of the stream is too long.")
            for lines in _DATA.findall(whole):
                if (data := lines.replace("\ndata:", "\n").strip()) and data != "[DONE]":
                    yield _checked(from_json(data), response)


def _checked(data: Any, response: httpx2.Response) -> Json:
    if isinstance(data, list) or data.get("error"):
        raise error_for(200, data, response.headers)
    return data  # type: ignore[no-any-return]
