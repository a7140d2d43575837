"""Whether web search, assistants and browser tabs can be reached."""

from collections.abc import AsyncIterator

from bot.chat.findings import Finding
from bot.settings import speakers
from bot.settings.settings import Settings
from engine.evidence.search import why_search_failed
from engine.speakers.devtools import DevToolsError, list_tabs

QUERY = "history of parliamentary debate"


async def search(settings: Settings) -> AsyncIterator[Finding]:
    if not (provider := speakers.search_provider(settings)):
        yield Finding("ok", "Web search: off")
        return
    try:
        problem = "" if await provider(QUERY) else "it found nothing"
    except Exception as error:  # each provider's library has errors of its own
        problem = why_search_failed(error)
    if problem:
        advice = "Debates go on without it. Check MOOT_SEARCH and what it needs, or set it to off."
        yield Finding("warn", f"Web search: {settings.moot_search} failed: {problem}", advice)
    else:
        yield Finding("ok", f"Web search: {settings.moot_search} finds pages")


async def machine_speakers(settings: Settings) -> AsyncIterator[Finding]:
    found = {speaker.ref.name for speaker in speakers.machine_speakers(settings, own_machine=False)}
    for name in settings.config.enabled_assistants:
        if f"cli:{name}" in found:
            yield Finding("ok", f"Assistant {name} is on PATH")
        else:
            yield Finding("fail", f"Assistant {name} is not on PATH")
    if address := settings.config.chrome_url:
        try:
            yield Finding("ok", f"Chrome has {len(await list_tabs(address))} tabs")
        except DevToolsError as error:
            yield Finding("warn", str(error), "Start it with --remote-debugging-port and --user-data-dir.")
