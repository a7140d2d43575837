"""Whether assistants and browser tabs can be reached."""

from collections.abc import AsyncIterator

from bot.chat.findings import Finding
from bot.settings import speakers
from bot.settings.settings import Settings
from engine.speakers.devtools import DevToolsError, list_tabs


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
