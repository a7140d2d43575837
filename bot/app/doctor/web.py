"""Checks that web search finds pages, and that GitHub accepts the token."""

import asyncio
from collections.abc import AsyncIterator

from bot.chat.findings import Finding
from bot.settings import speakers
from bot.settings.settings import Settings
from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub, Repository
from engine.materials.search_engines import Search, why_search_failed
from engine.prompts import fenced, prompt
from engine.replay.calls import Gate, call
from engine.speakers.base import Request, Speaker
from engine.speakers.schema import Addresses
from engine.text.words import Refusal, Words
from engine.tools.web import REFUSALS, why_refused

QUERY = "history of parliamentary debate"
TOOL_SECONDS = 60


async def search(settings: Settings) -> AsyncIterator[Finding]:
    if not (engine := speakers.search_provider(settings)):
        yield Finding("ok", "Web search: off")
        return
    if settings.moot_search != "provider":
        yield await _by_engine(settings.moot_search, engine)
        return
    hosted = [name for name in speakers.model_names(settings) if name.lower().partition(":")[0] != "local"]
    models = speakers.models(settings, lambda _: None, hosted) if hosted else []
    try:
        searcher = next((model for model in models if model.may_search), None)
        if searcher:
            finding, refused = await _by_tool(settings, searcher)
            yield finding
        if not searcher or refused:
            yield await _by_engine("duckduckgo", engine)
    finally:
        for model in models:
            await model.close()


async def _by_tool(settings: Settings, model: Speaker) -> tuple[Finding, bool]:
    """Tries the provider's search tool. Returns the finding, and whether the tool was refused."""
    limits = settings.config.limits
    request = Request(
        prompt("evidence.search").text,
        (fenced("question", QUERY).text,),
        {},
        Addresses.__name__,
        max_tokens=limits.reply_tokens,
        effort=limits.effort_for(Addresses.kind_of_step),
        web_search=True,
    )
    read = Addresses.model_validate_json
    attempt = await call(model, request, read, Gate(), TOOL_SECONDS, repair=False, can_wait=True)
    tool = f"Web search: the search tool of {model.ref}"
    failure = attempt.failure
    if failure and failure.kind in REFUSALS:
        advice = "Debates use DuckDuckGo instead. Enable the tool at the provider, or set MOOT_SEARCH."
        return Finding("warn", f"{tool} was refused: {Words().text(why_refused(failure))}", advice), True
    if attempt.answer and attempt.answer.urls:
        return Finding("ok", f"{tool} finds pages"), False
    problem = failure.told(Words()) if failure else "it found nothing"
    return Finding("warn", f"{tool} failed: {problem}", "Debates go on without it."), False


async def _by_engine(name: str, engine: Search) -> Finding:
    try:
        problem = "" if await engine(QUERY) else "it found nothing"
    except Exception as error:  # each engine's library has errors of its own
        problem = why_search_failed(error)
    if problem:
        advice = "Debates go on without it. Check MOOT_SEARCH and what it needs, or set it to off."
        return Finding("warn", f"Web search: {name} failed: {problem}", advice)
    return Finding("ok", f"Web search: {name} finds pages")


async def github(settings: Settings) -> AsyncIterator[Finding]:
    listed = sorted({name for names in settings.config.github_repositories.values() for name in names})
    if listed and settings.github_token:
        server = GitHub(settings.github_api_url, settings.github_token, listed)
        for finding in await asyncio.gather(*(_try_token(server, name) for name in listed)):
            yield finding
    elif listed:
        yield Finding("warn", "GitHub: repositories are listed, but GITHUB_TOKEN is not set")
    elif settings.github_token:
        yield Finding("warn", "GitHub: GITHUB_TOKEN is not used", "List repositories under [github_repositories].")


async def _try_token(server: GitHub, name: str) -> Finding:
    """Reads a repository's issues, pull requests and commits, since each needs a permission of its own."""
    repository = Repository(server, Fetcher(), name, name)
    try:
        for path in ("/issues?per_page=1", "/pulls?per_page=1", "/commits?per_page=1"):
            await repository.require(await repository.get(path))
    except Refusal as refusal:
        return Finding("fail", f"GitHub: {Words().text(refusal.notice)}")
    return Finding("ok", f"GitHub: the token reads {name}")
