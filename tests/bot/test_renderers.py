import json
import re

import pytest
from discord.http import handle_message_parameters
from hypothesis import given
from hypothesis import strategies as st

from bot.discord import rendering
from bot.slack import blocks, modals
from bot.views.actions import Action
from bot.views.posts import Button, Field, Form, Post
from engine.text.markdown import markdown
from engine.text.parts import part, prose
from engine.text.plain import clean
from engine.text.words import Words
from tests.standins import discord_rules, slack_rules
from tests.standins.chat import Message

LINK = "https://example.com/a_b?c=1&d=(2)"
PIECES = [
    "**",
    "`",
    "```",
    "\n",
    " ",
    "@here",
    "@everyone",
    "<!channel>",
    "<@1>",
    "[x](",
    ")",
    "&",
    "\\",
    "# ",
    "> ",
    f" {LINK} ",
]
PIECES += ["가" * 1_400, "🙂" * 700, "word " * 500, "_" * 900, '"' * 900]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=14).map("".join).map(clean)


def post_of(text):
    parts = [
        part("heading", "Round"),
        *prose("bullet", text),
        *prose("text", text, strong=True),
        part("note", text or "-"),
    ]
    return Post(
        parts,
        [Button(text, Action.decode("vote:1:a")), Button(text, Action.decode("vote:1:b"))],
        [Button(text, Action.decode("export:1:json"))],
        "More",
    )


def require(holds, what):
    assert holds, what


def letters(text):
    return re.sub(r"[\W_]", "", text)


@given(TEXTS)
def test_slack_accepts_any_text_and_shows_all_of_it(text):
    post = post_of(text)
    pages = blocks.pages(post)
    for page in pages:
        slack_rules.check_message(require, page.body)
        slack_rules.check_message(require, page.plain)
    shown = "".join(slack_rules.read(Message("", "", {}), page.body).text for page in pages)
    assert letters(shown) == letters("".join(each.text for each in post.parts))


def on_discord(body, message=None):
    """Sends a page as discord.py would, or edits `message` into it."""
    request = handle_message_parameters(**rendering.arguments(body, "label", editing=message is not None))
    payload = request.payload or json.loads(request.multipart[0]["value"])
    discord_rules.check_message(require, payload, before=message and message.raw)
    files = {each.filename: each.fp.read() for each in request.files or ()}
    return discord_rules.read(message or Message("", "", {}), payload, files)


@given(TEXTS)
def test_discord_accepts_any_text_with_its_links_whole(text):
    post, shown = post_of(text), ""
    for page in rendering.pages(post):
        on_discord(page.body, on_discord(page.plain))
        on_discord(page.plain, on_discord(page.body))
        shown += page.body["markdown"]
    assert shown.count(f"<{LINK}>") >= sum(span.ref == LINK for each in post.parts for span in each.spans)


def test_a_long_plain_fallback_shows_its_file_until_the_page_is_blanked():
    (page,) = rendering.pages(Post([part("text", "🙂" * 600)], [Button("REST", "vote:1:a")]))
    message = on_discord(page.plain)
    assert message.files == {"post.txt": "🙂".encode() * 600} and list(message.buttons) == ["REST"]

    on_discord({}, message)
    assert message.text == "…" and not message.buttons and not message.raw["attachments"]


def test_blockkit_catches_an_oversized_message():
    (page,) = blocks.pages(post_of("REST"))
    slack_rules.check_message(require, page.body)

    menu = page.body["blocks"][-1]["elements"][-1]
    menu["options"][0]["description"] = {"type": "plain_text", "text": "x" * 76}
    with pytest.raises(AssertionError, match=r"blockkit.*description.*75"):
        slack_rules.check_message(require, page.body)


def test_blockkit_catches_an_oversized_modal():
    view = modals.modal(
        Form(Action.decode("context:1"), "Add context", [Field("text", "What is new?")]), Words("en"), "{}"
    )
    slack_rules.check_view(require, view)

    view["title"]["text"] = "x" * 25
    with pytest.raises(AssertionError, match=r"blockkit.*title.*24"):
        slack_rules.check_view(require, view)


def test_blockkit_catches_an_oversized_home_view():
    view = {"type": "home", "blocks": blocks.blocks_of([part("note", "Nothing awaits you.")])}
    slack_rules.check_view(require, view)

    view["blocks"][0]["elements"][0]["text"] = "x" * 3_001
    with pytest.raises(AssertionError, match=r"blockkit.*3000"):
        slack_rules.check_view(require, view)


def test_text_stays_text_in_markdown():
    document = markdown(prose("text", "<script>x</script> ![a](b) @ana\n# Not a heading"))
    assert document == "\\<script\\>x\\</script\\> !\\[a\\](b) @\u2060ana\n\\# Not a heading\n"
