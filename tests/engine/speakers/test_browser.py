import asyncio

from engine.record import events as ev
from engine.record.state import answer_key
from engine.speakers.browser import Site, TabSpeaker
from tests.standins.chrome import SELECTORS


async def test_tables_take_turns_at_one_tab_and_leave_the_others_alone(chamber, chrome):
    chat, other = await chrome.open(f"{chrome.url}/chat.html?ours"), await chrome.open(f"{chrome.url}/chat.html?theirs")
    speaker = TabSpeaker("test", Site(url=chat.url, send="#send", **SELECTORS), chrome.address)
    seats = [speaker, chamber.speaker("openai:gpt-test")]
    debates = await asyncio.gather(
        *(chamber.hold("quick", f'{name} or "x"); alert(1)?', named=seats) for name in ("Tabs", "한글"))
    )

    assert {debate.rounds[0].speeches[0].headline for debate in debates} == {"Reply 1 from http:", "Reply 2 from http:"}
    assert '한글 or "x"); alert(1)?' in "".join(await chrome.evaluate(chat, "prompts"))
    assert await chrome.evaluate(chat, "interrupted") is False and await chrome.evaluate(other, "prompts") == []


async def test_an_extensions_side_panel_takes_a_turn(chamber, chrome):
    speaker = TabSpeaker("panel", Site(url=await chrome.open_side_panel(), **SELECTORS), chrome.address)
    debate = await chamber.hold("quick", named=[speaker, chamber.speaker("openai:gpt-test")])
    assert debate.rounds[0].speeches[0].headline == "Reply 1 from chrome-extension:"


async def test_a_site_that_does_not_match_falls_back_to_copy_and_paste(chamber, chrome):
    chat = await chrome.open(f"{chrome.url}/chat.html")
    speaker = TabSpeaker("test", Site(url=chat.url, input="#redesigned", reply="p"), chrome.address)
    debate = chamber.open("quick", named=[speaker, chamber.speaker("openai:gpt-test")])
    debate.opened.attended = True
    (asked,) = (await chamber.run(debate)).awaited
    assert "JSON Schema" in asked.paste
    debate.apply(
        ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=['{"headline": "Pasted.", "choice": "rest"}'])
    )
    assert (await chamber.run(debate)).verdict.tally["REST"] == 2
