import json
import re

import pytest
from discord.http import handle_message_parameters
from hypothesis import given
from hypothesis import strategies as st

from bot.discord import renderer as discord_renderer
from bot.slack import renderer as slack_renderer
from bot.terminal.screen import Screen
from bot.views.actions import Action
from bot.views.posts import Button, Field, Form, Post
from bot.views.words import Wording
from engine.text.markdown import markdown
from engine.text.parts import Part, Span, part, prose
from engine.text.plain import clean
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
    "- ",
    "7. ",
    "*",
    "~~",
    f" {LINK} ",
]
PIECES += ["가" * 1_400, "🙂" * 700, "word " * 500, "_" * 900, '"' * 900]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=14).map("".join).map(clean)
STYLES = st.sampled_from(["plain", "bold", "italic", "strike", "code"])
MARKUP = st.sampled_from(["*", "**", "~~", "_", "`", "```", "\\", "\n", " ", "- ", "# ", "> ", "7", ". ", "<@1>", "가"])
SPANS = st.lists(st.builds(Span, text=st.lists(MARKUP, min_size=1, max_size=5).map("".join), style=STYLES), max_size=5)
ITEMS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2), st.sampled_from([1, 1, 300, 2_500]), st.booleans()))
TABLES = st.lists(st.lists(st.sampled_from(["", "a", "가\n```", "b" * 300]), min_size=1, max_size=22), min_size=1)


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
    pages = slack_renderer.pages(post)
    for page in pages:
        slack_rules.check_message(require, page.body)
        slack_rules.check_message(require, page.plain)
    shown = "".join(slack_rules.read(Message("", "", {}), page.body).text for page in pages)
    assert letters(shown) == letters("".join(each.text for each in post.parts))


def on_discord(body, message=None):
    """Sends a page as discord.py would, or edits `message` into it."""
    request = handle_message_parameters(**discord_renderer.arguments(body, "label", editing=message is not None))
    payload = request.payload or json.loads(request.multipart[0]["value"])
    discord_rules.check_message(require, payload, before=message and message.raw)
    files = {each.filename: each.fp.read() for each in request.files or ()}
    return discord_rules.read(message or Message("", "", {}), payload, files)


@given(TEXTS)
def test_discord_accepts_any_text_with_its_links_whole(text):
    post, shown = post_of(text), ""
    for page in discord_renderer.pages(post):
        on_discord(page.body, on_discord(page.plain))
        on_discord(page.plain, on_discord(page.body))
        shown += page.body["markdown"]
    assert shown.count(f"<{LINK}>") >= sum(span.ref == LINK for each in post.parts for span in each.spans)


def slack_shows(parts):
    pages = slack_renderer.pages(Post(parts))
    for page in pages:
        slack_rules.check_message(require, page.body)
        slack_rules.check_message(require, page.plain)
    return [slack_rules.read(Message("", "", {}), page.body).text for page in pages]


def discord_shows(parts):
    pages = discord_renderer.pages(Post(parts))
    for page in pages:
        on_discord(page.plain)
    return [on_discord(page.body).text for page in pages]


def item(text, number=0, indent=0):
    return Part(kind="bullet", spans=[Span(text=text)], number=number, indent=indent)


on_both = pytest.mark.parametrize("shows", [slack_shows, discord_shows])


@on_both
@given(spans=SPANS)
def test_styled_text_stays_text(shows, spans):
    def visible(text):
        return re.sub(r"[\s\u200b`]", "", text)  # the reader of Discord shows code in backticks

    parts = [part("text", "Start"), part("text", spans), Part(kind="bullet", spans=[Span(text="a"), *spans], number=3)]
    said = "".join(span.text for span in spans)
    assert visible("".join(shows(parts))) == visible(f"Start{said}3.a{said}")


@on_both
@given(items=ITEMS)
def test_each_item_has_its_own_mark_once_across_pages_and_code(shows, items):
    parts, marks = [], []
    for number, indent, words, code_follows in items:
        parts.append(item("word " * words, number, indent))
        marks.append(f"{number}." if number else "•")
        if code_follows:
            parts.append(part("code", "pass"))
    shown = "\n".join(shows(parts))
    assert re.findall(r"\d\.|•", shown) == marks
    assert shown.count("word") == sum(words for _, _, words, _ in items)


@on_both
def test_a_list_nests_and_goes_on_after_code(shows):
    parts = [item("Plan", 1), item("Ask", indent=1), item("Build", 2), part("code", "make"), item("Ship", 3)]
    assert shows(parts) == ["1. Plan\n  • Ask\n2. Build\nmake\n3. Ship"]


@on_both
@given(tables=st.lists(TABLES, min_size=1, max_size=3))
def test_any_tables_are_accepted_and_shown_whole(shows, tables):
    parts = [Part(kind="table", rows=rows) for rows in tables]
    assert letters("".join(shows(parts))) == letters("".join(each.text for each in parts))


def test_slack_gives_each_table_a_message_and_shows_a_long_one_as_code():
    table = Part(kind="table", rows=[["Option", "Cost"], ["REST", "1"]])
    pages = slack_renderer.pages(Post([table, table, Part(kind="table", rows=[["a"]] * 101)]))
    assert [[block["type"] for block in page.body["blocks"]] for page in pages] == [["table"], ["table", "rich_text"]]


def test_styles_show_and_paragraphs_are_an_empty_line_apart():
    post = Post([part("text", Span(text="One", style="italic")), part("text", Span(text="Two", style="strike"))])
    assert discord_renderer.pages(post)[0].body["markdown"] == "*One*\n\n~~Two~~"
    (block,) = slack_renderer.pages(post)[0].body["blocks"]
    shown = [(each["text"], each.get("style")) for section in block["elements"] for each in section["elements"]]
    assert shown == [("One", {"italic": True}), ("\n\n", None), ("Two", {"strike": True})]


def test_the_terminal_numbers_and_nests_a_list(capsys):
    Screen().show([item("Plan", 9), item("Ask", indent=1), item("Ship", 10)])
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()] == ["  9. Plan", "    • Ask", "  10. Ship"]


def test_a_long_plain_fallback_shows_its_file_until_the_page_is_blanked():
    (page,) = discord_renderer.pages(Post([part("text", "🙂" * 600)], [Button("REST", Action.decode("vote:1:a"))]))
    message = on_discord(page.plain)
    assert message.files == {"post.txt": "🙂".encode() * 600} and list(message.buttons) == ["REST"]

    on_discord({}, message)
    assert message.text == "…" and not message.buttons and not message.raw["attachments"]


def test_blockkit_catches_an_oversized_message():
    (page,) = slack_renderer.pages(post_of("REST"))
    slack_rules.check_message(require, page.body)

    menu = page.body["blocks"][-1]["accessory"]
    menu["options"][0]["description"] = {"type": "plain_text", "text": "x" * 76}
    with pytest.raises(AssertionError, match=r"blockkit.*description.*75"):
        slack_rules.check_message(require, page.body)


def test_blockkit_catches_an_oversized_modal():
    view = slack_renderer.modal(
        Form(Action.decode("context:1"), "Add context", [Field("text", "What is new?")], "All see it."),
        Wording("en"),
        "{}",
    )
    slack_rules.check_view(require, view)

    view["title"]["text"] = "x" * 25
    with pytest.raises(AssertionError, match=r"blockkit.*title.*24"):
        slack_rules.check_view(require, view)


def test_blockkit_catches_an_oversized_home_view():
    view = {"type": "home", "blocks": slack_renderer.blocks_of([part("note", "Nothing awaits you.")])}
    slack_rules.check_view(require, view)

    view["blocks"][0]["elements"][0]["text"] = "x" * 3_001
    with pytest.raises(AssertionError, match=r"blockkit.*3000"):
        slack_rules.check_view(require, view)


def test_text_stays_text_in_markdown():
    document = markdown(prose("text", "<script>x</script> ![a](b) @ana\n# Not a heading"))
    assert document == "\\<script\\>x\\</script\\> !\\[a\\](b) @\u2060ana\n\\# Not a heading\n"
