"""What prompts cost under each provider's caching rules, with 20 pages of material.

The stand-in bills by which prefixes match, the least that is cached, and the surcharge on a write. Calls that run at
once cannot read each other's cache. Four characters count as a token.
"""

import asyncio
import random

from engine.modes import all_modes
from engine.speakers.endpoint import Endpoint
from engine.speakers.hosted import connect
from tests.chamber import Chamber
from tests.standins.models import KEY, Models

PAGES, WORDS_A_PAGE = 20, 500
CLAUDE, GPT, OLDER_GPT = "anthropic:claude-sonnet-5-5", "openai:gpt-6.2-sol", "openai:gpt-5.5"


def material():
    draws, vocabulary = random.Random(0), ["the", "cache", "of", "partner", "query", "is", "latency", "and", "schema"]
    return "\n\n".join(" ".join(draws.choices(vocabulary, k=50)) + "." for _ in range(PAGES * WORDS_A_PAGE // 50))


async def debated(chamber, mode, seated=(CLAUDE, GPT), **options):
    openai_itself = Endpoint(name="openai", base_url=f"{chamber.models.url}/v1", api_key=KEY, kind="openai")
    for name in (GPT, OLDER_GPT):
        chamber.stage.speakers.setdefault(name, connect(openai_itself, name.removeprefix("openai:")))
    debate = await chamber.hold(mode, models=seated, sources=[material()], **options)
    assert debate.verdict
    return debate


def share_paid(calls, *, with_replies=False):
    """Of the price with no cache. A token written costs five times one that is read."""
    replies = 5 * sum(len(call.reply) // 4 for call in calls) * with_replies
    return (sum(call.bill.paid for call in calls) + replies) / (sum(call.bill.tokens for call in calls) + replies)


async def shares(mode, seated, *, agreeing=False):
    async with Models() as models:
        if agreeing:
            models.rule(lambda call: call.asks_for("backs"), fields={"backs": "REST"})
        chamber = Chamber(models)
        await debated(chamber, mode, seated)
        for speaker in chamber.stage.speakers.values():
            await speaker.close()
        return share_paid(models.calls), share_paid(models.calls, with_replies=True)


async def main():
    print("| Mode | Prompts | With replies | Prompts, with GPT-5.5 |\n|---|---|---|---|")
    for mode, agreeing in [*((name, False) for name in all_modes()), ("cross-model", True)]:
        prompts, whole = await shares(mode, (CLAUDE, GPT), agreeing=agreeing)
        older, _ = await shares(mode, (OLDER_GPT, CLAUDE), agreeing=agreeing)
        print(f"| `{mode}`{', agreed in the opening' * agreeing} | {prompts:.2f} | {whole:.2f} | {older:.2f} |")


if __name__ == "__main__":
    asyncio.run(main())
