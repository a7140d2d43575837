"""`python -m tests.picture` draws docs/thread.png from the Slack blocks of a debate of `tests.bench.company`."""

import asyncio
import base64
import tempfile
from html import escape
from pathlib import Path

from bot.eval.comparison_report import posts
from bot.slack import renderer
from engine.record import events as ev
from engine.record.state import Debate
from engine.speakers.browser import attached
from tests.standins.chrome import Chrome

HERE, WIDTH = Path(__file__).parent, 960
STYLE = """
body { font: 14px/1.4 sans-serif; color: #1d1c1d; background: #eef0f3; margin: 12px 27px 12px 12px; columns: 2; }
article { background: #fff; border-radius: 8px; padding: 10px 14px; margin-bottom: 10px; break-inside: avoid; }
article:first-child { outline: 2px solid #2f62c9; }
article:nth-last-child(2) { break-before: column; }
h3 { margin: 0 0 4px; font-size: 16px; }
p, ul, ol { margin: 4px 0; }
p { white-space: pre-line; }
ul, ol { padding-left: 20px; }
small { color: #616061; display: block; margin: 4px 0; }
a { color: #1264a3; }
blockquote { margin: 3px 0; padding-left: 10px; border-left: 4px solid #ddd; }
button { font: bold 12px sans-serif; background: #fff; border: 1px solid #bbb; border-radius: 4px;
  padding: 4px 9px; margin: 4px 5px 0 0; }
"""
TAGS = {
    "rich_text": "div",
    "rich_text_section": "p",
    "rich_text_quote": "blockquote",
    "context": "small",
    "actions": "div",
}


def drawn(node):
    children = [drawn(each) for each in node.get("elements", ())]
    match node["type"]:
        case "header":
            return f"<h3>{drawn(node['text'])}</h3>"
        case "rich_text_list":
            tag = "ol" if node["style"] == "ordered" else "ul"
            return f"<{tag}>{''.join(f'<li>{each}</li>' for each in children)}</{tag}>"
        case "button":
            return f"<button>{drawn(node['text'])}</button>"
        case "static_select":
            return f"<button>{drawn(node['placeholder'])} ▾</button>"
        case "section":
            return f"<p>{drawn(node['text'])} {drawn(node['accessory'])}</p>"
        case "overflow":
            return "<button>…</button>"
        case kind if kind in TAGS:
            return f"<{TAGS[kind]}>{''.join(children)}</{TAGS[kind]}>"
    tag = "a" if node["type"] == "link" else "b" if node.get("style", {}).get("bold") else "span"
    return f"<{tag}>{escape(node.get('fallback') or node.get('text') or node['url'])}</{tag}>"


def article(post):
    (page,) = renderer.pages(post)
    return f"<article>{''.join(map(drawn, page.body['blocks']))}</article>"


async def main(folder):
    opened, *later = map(ev.EVENT.validate_json, (HERE / "debate.jsonl").read_text().splitlines())
    articles = "".join(map(article, posts(Debate(opened, later))))
    async with Chrome(folder / "chrome") as chrome:
        (page := folder / "thread.html").write_text(
            f"<!doctype html><meta charset=utf-8><style>{STYLE}</style>{articles}"
        )
        async with attached(await chrome.open(page.as_uri())) as tab:
            await tab.send(
                "Emulation.setDeviceMetricsOverride", width=WIDTH, height=300, deviceScaleFactor=1, mobile=False
            )
            shot = await tab.send("Page.captureScreenshot", captureBeyondViewport=True)
    (HERE.parents[1] / "docs/thread.png").write_bytes(base64.b64decode(shot["data"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        asyncio.run(main(Path(scratch)))
