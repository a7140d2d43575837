"""Fetching a file that someone attached."""

import pytest
from aiohttp import web
from yarl import URL

from bot.chat import downloads
from bot.discord import api as discord_api
from bot.slack.api import SlackApi
from bot.slack.markup import attachment_of
from engine.materials.files.limits import LARGEST_FILE
from engine.text.words import Refusal
from jobs.service import Attachment
from tests.standins.loopback import Server
from tests.standins.slack import TOKEN

DATA = b"%PDF-1.4 " + bytes(range(256))


class Elsewhere(Server):
    def __init__(self):
        self.asked = []

    def routes(self):
        return [web.get("/", self._serve)]

    async def _serve(self, request):
        self.asked.append(request.headers)
        return web.Response(body=DATA)


@pytest.fixture
async def api(slack):
    api = SlackApi.with_token(slack.env["SLACK_API_URL"], TOKEN)
    async with api.session:
        yield api


@pytest.fixture
def fetch(platform, api):
    async def fetch(data):
        if platform.name == "slack":
            return await api.download("", attachment_of(platform.add_file("quote.pdf", data).described()))
        return await discord_api.download(
            "", Attachment(name="quote.pdf", size=1, url=platform.attach("q", data)["url"])
        )

    return fetch


@pytest.mark.parametrize("grid", [None, "E0"])
@pytest.mark.parametrize("name", ["quote.pdf", "quote.docx", "quote.html"])
async def test_slack_sends_any_file_by_either_address(slack, api, name, grid):
    slack.grid = grid
    file = slack.add_file(name, DATA)
    assert await api.download("", attachment_of(file.described())) == DATA
    assert await api.download("", Attachment(name=name, size=len(DATA), url=file.url)) == DATA


async def test_the_token_follows_no_address_or_redirect_out_of_slack(slack, api):
    async with Elsewhere() as elsewhere:
        slack.files_origin = elsewhere.url
        for url in (elsewhere.url, slack.add_file("quote.txt", DATA).url, "", "https://[broken"):
            with pytest.raises(Refusal, match="could not be downloaded"):
                await api.download("", Attachment(name="quote.txt", size=len(DATA), url=url))
    assert elsewhere.asked == []


async def test_slacks_own_hosts_are_known_by_their_whole_name(api):
    own = ("files.slack.com", "files-origin.slack.com", "slack-files.com", "files.slack-gov.com")
    assert all(api.is_slacks(URL(f"https://{host}/a")) for host in own)
    others = ("http://files.slack.com", "https://notslack.com", "https://slack.com.example", "https://slack.com@a.test")
    assert not any(api.is_slacks(URL(url)) for url in others)


async def test_redirects_in_a_circle_end(slack, api):
    file = slack.add_file("quote.txt", DATA)
    slack.files_origin = file.url
    with pytest.raises(Refusal, match="could not be downloaded"):
        await api.download("", attachment_of(file.described()))


async def test_only_silence_times_out(platform, fetch, monkeypatch):
    monkeypatch.setattr(downloads, "SILENCE", 2)
    platform.file_pauses = [0.2] * 14
    assert await fetch(DATA) == DATA
    platform.file_pauses = [0, 60]
    with pytest.raises(Refusal, match="could not be downloaded"):
        await fetch(DATA)


async def test_the_size_limit_holds_while_a_file_arrives(fetch):
    with pytest.raises(Refusal) as refused:
        await fetch(bytes(LARGEST_FILE + 1))
    assert refused.value.notice.key == "material.too_large"
