"""Behind a proxy, with a private authority. Each server's address leads nowhere except through the proxy."""

import socket
import ssl
from contextlib import AsyncExitStack

import pytest
import trustme
from aiohttp import web as server
from ddgs.engines.duckduckgo import Duckduckgo

from bot.settings import environment
from engine.materials import search_engines
from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.materials.links import read_link
from engine.network import tls
from engine.speakers import browser
from engine.speakers.base import Request
from engine.speakers.endpoint import Endpoint
from engine.speakers.local import weights
from engine.speakers.openai_chat import OpenAISpeaker
from engine.text.words import Refusal
from tests.standins import github
from tests.standins.discord_api import Discord
from tests.standins.hub import Hub
from tests.standins.loopback import until
from tests.standins.models import KEY, Models
from tests.standins.proxy import Proxy
from tests.standins.slack import APP_TOKEN, Slack
from tests.standins.web import Web

AUTHORITY = trustme.CA()
ARTICLE = "REST is widely used by partners of all sizes."


@pytest.fixture
async def proxy(tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with Proxy() as running:
        yield running


@pytest.fixture
async def behind(proxy):
    """Starts a server, and gives it an address whose port is held but closed."""
    async with AsyncExitStack() as stack:

        async def start(stand_in, name="127.0.0.1", *, secure=True, hidden=True):
            if secure:
                stand_in.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                AUTHORITY.issue_cert(name).configure_cert(stand_in.tls)
            await stack.enter_async_context(stand_in)
            if hidden:
                (closed := stack.enter_context(socket.socket())).bind(("127.0.0.1", 0))
                proxy.ports[port := closed.getsockname()[1]] = stand_in.port
                stand_in.url = f"{'https' if secure else 'http'}://{name}:{port}"
            return stand_in

        yield start


@pytest.fixture
def in_this_process(proxy, tmp_path, monkeypatch):
    for name in ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, "")
    environment.export_network(
        {"https_proxy": proxy.url, "http_proxy": proxy.url, "ssl_cert_file": str(tmp_path / "ca.pem")}
    )
    tls.cache_clear()
    yield
    tls.cache_clear()


def with_dotenv(moot, text):
    moot.env = {name: value for name, value in moot.env.items() if not name.startswith(("SSL_", "REQUESTS_CA"))}
    (moot.folder / ".env").write_text(f"SSL_CERT_FILE=ca.pem\n{text}")
    (moot.folder / "moot.toml").touch()
    return moot


@pytest.mark.parametrize("kind", [Slack, Discord])
@pytest.mark.parametrize("exempt", [False, True], ids=["proxied", "no_proxy"])
async def test_a_whole_debate_goes_the_way_that_dotenv_says(deploy, proxy, behind, kind, exempt):
    platform, models = [await behind(each(), hidden=not exempt) for each in (kind, Models)]
    socket_mode = {"SLACK_APP_TOKEN": APP_TOKEN} if kind is Slack else {}
    moot = await deploy(platform, models, **socket_mode)
    with_dotenv(moot, f"https_proxy={proxy.url}\nNO_PROXY=example.org, {'127.0.0.1' if exempt else 'example.com'}")
    examined = await moot.run("doctor")
    assert examined.code == 0 and "signed in" in examined.out, examined.out + examined.err

    await moot.serve()
    team = await platform.new_team()
    card = await team.ask("ana", "REST or GraphQL?", mode="quick")
    verdict = await team.sees(card, "Verdict")
    assert {call.model for call in models.calls} == {"claude-test", "gpt-test"}
    assert b"REST" in (await (await team.click("bo", verdict, "Decision record")).file())[1]

    message, _ = await team.say("bo", "Tabs or spaces?", {"notes.txt": b"The linter wants spaces."})
    consent = await (await team.debate_this("ana", message)).told("notes.txt")
    await team.fill("ana", consent, "Write the question", mode="quick")
    await until(lambda: models.asked("The linter wants spaces."))
    assert bool(proxy.asked) != exempt and platform.violations == [] and "p%40ss" not in moot.logs


async def test_slacks_response_url_is_reached_where_the_bot_cannot_post(deploy, proxy, behind, models):
    slack = await behind(Slack())
    await with_dotenv(await deploy(slack, models), f"HTTPS_PROXY={proxy.url}").serve()
    slack.scopes.remove("chat:write")
    await (await (await slack.new_team()).moot("ana", "help")).told("/debate")


async def test_plain_http_takes_http_proxy_and_the_environment_comes_before_dotenv(deploy, proxy, behind):
    moot = await deploy(await behind(Models(), secure=False), HTTP_PROXY=proxy.url)
    with_dotenv(moot, f"http_proxy=127.0.0.1:{proxy.port}")  # without the password
    assert (await moot.run("run", "Tabs or spaces?", "--mode", "quick", "--json")).code == 0
    assert {method for method, _ in proxy.asked} == {"POST"}


async def test_without_the_authority_the_certificate_is_refused(deploy, proxy, behind):
    models = await behind(Models())
    examined = await (await deploy(models, HTTPS_PROXY=proxy.url)).run("doctor")
    assert examined.code == 1 and "certificate" in examined.out and models.calls == []


async def test_the_model_is_downloaded_at_its_pinned_revision(deploy, proxy, behind, slack, tmp_path):
    hub = await behind(Hub())
    hub.files[weights.PREFERRED_FILE] = b"GGUF"
    moot = await deploy(slack, HF_ENDPOINT=hub.url, HF_HUB_CACHE=str(tmp_path / "hub"))
    await with_dotenv(moot, f"HTTPS_PROXY={proxy.url}").serve()
    (downloaded,) = tmp_path.glob(f"hub/*/snapshots/{weights.PREFERRED.revision}/*")
    assert downloaded.read_bytes() == b"GGUF"


async def test_github(in_this_process, behind):
    site = await behind(github.GitHub())
    site.add("acme/api", private=True).issue(1, "Plan", ARTICLE)
    read = await read_link(Fetcher(), GitHub(site.api, github.TOKEN, ["acme/api"]), f"{site.url}/acme/api/issues/1")
    assert ARTICLE in read.sources[0].text


async def test_each_search_provider(in_this_process, behind, monkeypatch):
    class DuckDuckGo(Web):
        def routes(self):
            return [server.get("/html/", self._results), server.post("/html/", self._results)]

        async def _results(self, request):
            return server.Response(text=f"<div class='body'><h2>REST</h2><a href='{page}'>It is used.</a></div>")

    web = await behind(Web())
    page = web.add("page", ARTICLE)
    monkeypatch.setattr(Duckduckgo, "search_url", f"{(await behind(DuckDuckGo())).url}/html/")
    for provider in (
        search_engines.searxng(web.url),
        search_engines.brave("brave-key", f"{web.url}/brave"),
        search_engines.duckduckgo,
    ):
        assert await provider("REST") == [page]


@pytest.mark.parametrize(("secure", "method"), [(True, "CONNECT"), (False, "GET")])
async def test_the_fetcher_gives_the_proxy_the_address_that_it_checked(in_this_process, proxy, behind, secure, method):
    web = await behind(Web(), "localhost", secure=secure)
    assert ARTICLE in (await Fetcher(["localhost"]).page(web.add("page", ARTICLE))).text
    assert proxy.asked == [(method, f"127.0.0.1:{web.url.rpartition(':')[2]}")]


async def test_the_fetcher_checks_the_certificate_against_the_name(in_this_process, behind):
    web = await behind(Web(), "127.0.0.1")
    with pytest.raises(Refusal, match="reached"):
        await Fetcher(["localhost"]).page(web.add("page", ARTICLE).replace("127.0.0.1", "localhost"))
    assert web.visits == []


async def test_the_proxy_is_never_asked_for_a_private_address(in_this_process, proxy, behind):
    allowed, internal = await behind(Web()), await behind(Web(), "localhost")
    secret = internal.add("page", "Internal.")

    async def redirect(request):
        raise server.HTTPFound(secret)

    for url in (secret, allowed.add("hop", redirect)):
        with pytest.raises(Refusal, match="private address"):
            await Fetcher([address := allowed.url.removeprefix("https://")]).page(url)
    assert proxy.asked == [("CONNECT", address)] and internal.visits == []


async def test_the_fetcher_applies_no_proxy_to_the_name(in_this_process, proxy, behind, monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost")
    web = await behind(Web(), "localhost", hidden=False)
    page = await Fetcher(["localhost"]).page(web.add("page", ARTICLE).replace("127.0.0.1", "localhost"))
    assert ARTICLE in page.text and proxy.asked == []


async def test_a_direct_endpoint_such_as_the_built_in_models_passes_the_proxy_by(in_this_process, proxy, models):
    speaker = OpenAISpeaker(Endpoint(name="local", base_url=f"{models.url}/v1", api_key=KEY, direct=True), "gpt-test")
    await speaker.speak(Request("Answer.", ("Tabs or spaces?",), {}, "answer"))
    await speaker.close()
    assert len(models.calls) == 1 and proxy.asked == []


async def test_chrome_is_never_reached_through_the_proxy(chrome, in_this_process, proxy):
    await chrome.open(f"{chrome.url}/chat.html")
    async with browser.attached((await browser.list_tabs(chrome.address))[0]) as page:
        assert await page.call("() => 6 * 7") == 42
    assert proxy.asked == []
