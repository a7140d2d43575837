"""What every `moot` process would otherwise load for itself. None of it may depend on the environment."""

from importlib import import_module

from bot.cli import COMMANDS
from bot.views.words import Wording
from engine.modes import all_modes
from engine.record.speakers import Usage
from engine.speakers.endpoint import Endpoint, priced
from engine.text.plain import decode
from engine.text.prose import opening_line
from engine.text.words import Words

MODULES = [
    *(f"bot.cli.{place.partition(':')[0]}" for place, _ in COMMANDS.values()),
    *("bot.app.doctor", "bot.app.server", "bot.slack.platform", "bot.discord.platform"),
    *("anthropic", "openai", "openai._vendor.httpx_aiohttp", "httpcore2", "anyio._backends._asyncio", "jinja2"),
]

for name in MODULES:
    import_module(name)
all_modes()
Words()("phase.cancelled")
Wording()("card.queued")
priced(Endpoint(name="openai"), None, Usage(model="gpt-4o"))
decode(b"The detector loads its models: \xe9t\xe9")
opening_line("The parser compiles its rules.")
