from bot.slack.markup import Layout, unescape


def text(words, **style):
    return {"type": "text", "text": words, "style": style}


def section(*elements, kind="section"):
    return {"type": f"rich_text_{kind}", "elements": list(elements)}


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


def read(*blocks):
    return unescape(Layout().blocks(list(blocks)))[0]


def test_rich_text_keeps_lists_quotations_code_and_what_was_struck_out():
    steps = {"type": "rich_text_list", "style": "ordered", "offset": 1, "elements": [section(text("Move"))]}
    block = rich(
        section(text("40", strike=True), text(" 55 <b> & "), {"type": "emoji", "name": "x"}),
        steps,
        section(text("One\nTwo"), kind="quote"),
        section(text("a < b"), kind="preformatted"),
    )
    assert read(block) == "~~40~~ 55 <b> & :x:\n2. Move\n> One\n> Two\n```\na < b\n```"


def test_a_table_keeps_each_cell_in_its_column():
    link = rich(section({"type": "link", "url": "https://birch.example", "text": "A|B"}))
    rows = [
        [{"type": "raw_text", "text": name} for name in ("Plan", "Note", "Fee")],
        [link, None, {"type": "raw_number", "value": 0}],
        [{"type": "raw_text", "text": "two\nlines"}],
    ]
    assert read({"type": "table", "rows": rows}).splitlines() == [
        "| Plan | Note | Fee |",
        "| --- | --- | --- |",
        r"| A\|B https://birch.example |  | 0 |",
        "| two lines |  |  |",
    ]


def test_an_apps_blocks_are_read_and_the_rest_is_named():
    layout = Layout()
    blocks = [
        {"type": "header", "text": {"type": "plain_text", "text": "Down"}},
        {"type": "divider"},
        {"type": "section", "fields": [{"type": "mrkdwn", "text": "*CPU* 93%"}]},
        {"type": "context", "elements": [{"type": "mrkdwn", "text": "Since 09:10"}]},
        {"type": "image", "image_url": "https://birch.example/load.png", "alt_text": "Load"},
        {"type": "call", "call_id": "R1"},
    ]
    assert layout.blocks(blocks) == "Down\n\n*CPU* 93%\n\nSince 09:10"
    assert (layout.pictures, layout.unknown) == (["Load"], ["call"])


def test_a_legacy_attachment_is_read_and_its_fallback_only_in_want_of_more():
    alert = {"pretext": "Firing", "fields": [{"title": "Errors", "value": "41%"}], "fallback": "Alert"}
    assert Layout().attachment(alert) == "Firing\n\nErrors: 41%"
    assert Layout().attachment({"fallback": "Alert"}) == "Alert"
