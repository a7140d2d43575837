"""Connects to each connector, and shows which of its tools debates are offered."""

import asyncio
from collections.abc import AsyncIterator

from bot.chat.findings import Finding
from bot.settings.settings import Settings
from engine.materials.connectors.connector import Connector
from engine.materials.connectors.server import Unreachable


async def check(settings: Settings) -> AsyncIterator[Finding]:
    for findings in await asyncio.gather(*map(_findings, settings.connectors())):
        for finding in findings:
            yield finding


async def _findings(connector: Connector) -> list[Finding]:
    title = f"Connector {connector.name}"
    try:
        listing = await connector.listing()
    except Unreachable as error:
        advice = f"It said: {error.said[-500:]}" if error.said else f"Check [connectors.{connector.name}] in moot.toml."
        return [Finding("fail", f"{title}: {error}", advice)]
    finally:
        await connector.close()
    others = connector.server.without_secrets(", ".join(listing.others), 2_000)
    findings = [Finding("fail", f"{title}: {name} is refused: {why}") for name, why in listing.refused.items()]
    if listing.usable:
        findings.append(Finding("ok", f"{title} offers {', '.join(listing.usable)} in {', '.join(connector.channels)}"))
    if listing.undeclared:
        unsure = f"{title} does not declare that these only read: {', '.join(listing.undeclared)}"
        findings.append(Finding("warn", unsure, "Check that they do, and give it an account that cannot write."))
    if others:
        findings.append(Finding("ok", f"{title} has more tools, which are not listed: {others}"))
    return findings
