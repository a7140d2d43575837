import httpx2
import pytest

from engine.speakers.api import LONGEST_EVENT, _events

STREAM = """: wait

event: one
data: {"text": "한\u2028글"}

data:{"text":
data: "data: two"}
id: 2

data: [DONE]

"""


async def read(data, size):
    async def pieces():
        for start in range(0, len(data), size):
            yield data[start : start + size]

    response = httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=pieces())
    return [event async for event in _events(response)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("size", [1, 2, 7, 1_000])
async def test_events_are_read_whole_wherever_the_stream_is_cut(line_end, size):
    data = STREAM.replace("\n", line_end).encode()
    assert await read(data, size) == [{"text": "한\u2028글"}, {"text": "data: two"}]


async def test_an_event_that_never_ends_is_given_up():
    with pytest.raises(httpx2.ReadError):
        await read(b"data: " + b"x" * LONGEST_EVENT, 2**21)
