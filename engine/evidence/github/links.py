"""From a link on GitHub to a source."""

import asyncio
import re
from urllib.parse import quote

import httpx2

from engine.evidence.fetch import Fetcher, name_of, text_of
from engine.evidence.github.api import GitHub, Repository
from engine.evidence.github.discussions import read_discussion
from engine.record.sources import Material, Materials
from engine.text.plain import clean, clip, decode
from engine.text.secrets import redact
from engine.text.words import Refusal, Words, notice

REPOSITORY = r"[A-Za-z0-9_-]+/(?!\.\.?(?:/|$))[A-Za-z0-9._-]+"
MOST_BRANCH_SLASHES = 3
LONGEST_FILE = 500_000
_PATH = re.compile(
    rf"/(?P<repository>{REPOSITORY})/(?:(?:pull|issues)/(?P<number>\d+)\b|(?:blob|raw)/(?P<file>[^/]+/.+))", re.ASCII
)
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L(\d{1,9}))?")


async def read_from_github(github: GitHub, fetcher: Fetcher, url: str) -> Materials | None:
    """None for any link but a pull request, an issue or a file. Raises a Refusal that says why it was not read."""
    try:
        link = httpx2.URL(url)
        server = next((each for each in (github, GitHub()) if each.serves(link)), None)
    except (httpx2.InvalidURL, UnicodeError):
        return None
    if not server or not (target := _PATH.match(link.path)):
        return None
    if ".." in link.path.split("/"):  # it would lead to some other part of the API
        return None
    repository = Repository(server, fetcher, target["repository"], name_of(url))
    try:
        if target["number"]:
            title, piece = await read_discussion(repository, target["number"])
            title, text, left_out = f"{target['repository']}#{target['number']}: {title}", piece.text, piece.left_out
        else:
            title, text = await _read_file(repository, target["file"], link.fragment)
            left_out = [notice("github.file_cut", limit=f"{LONGEST_FILE:,}")] if len(text) > LONGEST_FILE else []
            text = text[:LONGEST_FILE]
    except Refusal:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal("github.not_an_api", name=repository.name) from error
    title = clip(redact(clean(title))[0], 120)
    notes = [notice("github.left_out", name=title, what=each) for each in left_out]
    text = "\n\n".join([*(f"[{Words().text(note)}]" for note in notes), clean(text)])  # the speakers are told too
    text, _ = await asyncio.to_thread(redact, text)
    return Materials([Material(title, "link", text, redact(url)[0])], notes=[*notes])


async def _read_file(repository: Repository, branch_and_path: str, fragment: str) -> tuple[str, str]:
    path, data = await _download(repository, branch_and_path.split("/"))
    wanted = _LINES.match(fragment)
    if not wanted and not path.lower().endswith((".html", ".htm")):  # in a repository, markup is the content
        return path, await text_of(path, data)
    try:
        text = await asyncio.to_thread(decode, data)
    except ValueError as error:
        raise Refusal("material.unreadable", name=repository.name) from error
    if not wanted:
        return path, text
    lines = text.removesuffix("\n").split("\n")
    first, last = sorted((int(wanted[1]), int(wanted[2] or wanted[1])))
    if not 1 <= first <= len(lines):
        raise Refusal("github.no_such_lines", name=repository.name, count=len(lines))
    return f"{path}:{first}-{min(last, len(lines))}", "\n".join(lines[first - 1 : last])


async def _download(repository: Repository, segments: list[str]) -> tuple[str, bytes]:
    """A branch's name may hold slashes, so the link does not show where the path begins."""
    if segments[:2] in (["refs", "heads"], ["refs", "tags"]) and len(segments) > 3:
        segments = segments[2:]
    for split in range(1, min(len(segments), MOST_BRANCH_SLASHES + 2)):
        branch, path = "/".join(segments[:split]), "/".join(segments[split:])
        fetched = await repository.get(f"/contents/{quote(path)}?ref={quote(branch)}", "application/vnd.github.raw")
        if fetched.response.status_code != 404:
            break
    return path, (await repository.require(fetched)).body
