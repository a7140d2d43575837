"""Reads a link to a pull request, an issue or a file on GitHub."""

import asyncio
import re
from collections.abc import Sequence
from urllib.parse import quote

import httpx2
from pydantic_core import from_json

from engine.materials.fetch import Fetched, Fetcher, name_of
from engine.materials.github.api import GitHub, Repository
from engine.materials.github.discussions import read_discussion
from engine.materials.uploads import add_source, read_linked, short_name
from engine.record.sources import Material, Materials
from engine.text.plain import clean, clip, decode
from engine.text.secrets import redact
from engine.text.words import Refusal, Text, Words, notice

REPOSITORY = r"[A-Za-z0-9_-]+/(?!\.\.?(?:/|$))[A-Za-z0-9._-]+"
MOST_BRANCH_SLASHES = 3
LONGEST_FILE = 500_000
_PATH = re.compile(
    rf"/(?P<repository>{REPOSITORY})/(?:(?:pull|issues)/(?P<number>\d+)\b|(?:blob|raw)/(?P<file>[^/]+/.+))", re.ASCII
)
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.+\n)*oid sha256:")
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L(\d{1,9}))?")


async def read_from_github(github: GitHub, fetcher: Fetcher, url: str) -> Materials | None:
    """Reads a pull request, an issue or a file. None for any other link. Raises a Refusal if it cannot be read."""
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
            return await _read_discussion(repository, target["repository"], target["number"], url)
        return await _read_file(repository, target["file"], link.fragment, url)
    except Refusal:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal("github.not_an_api", name=repository.name) from error


async def _read_discussion(repository: Repository, name: str, number: str, url: str) -> Materials:
    title, piece = await read_discussion(repository, number)
    title = clip(redact(clean(f"{name}#{number}: {title}"))[0], 120)
    source = Material(title, "link", clean(piece.text), redact(url)[0])
    notes = _say_left_out(source, piece.left_out)
    source.text, _ = await asyncio.to_thread(redact, source.text)
    return Materials([source], notes=notes)


async def _read_file(repository: Repository, branch_and_path: str, fragment: str, url: str) -> Materials:
    path, data = await _download(repository, branch_and_path.split("/"))
    name = short_name(redact(path)[0])
    wanted = _LINES.match(fragment)
    if wanted or path.lower().endswith((".html", ".htm")):  # in a repository, markup is the content
        title, text = await _as_written(repository, name, data, wanted)
        await add_source(read := Materials(), Material(title, "link", clean(text), redact(url)[0]))
    else:
        read = await read_linked(name, data, url)
    for source in read.sources:
        if len(source.text) > LONGEST_FILE and not source.table:  # a table that was cut would give wrong totals
            source.text = source.text[:LONGEST_FILE]
            read.notes += _say_left_out(source, [notice("github.file_cut", limit=f"{LONGEST_FILE:,}")])
    return read


def _say_left_out(source: Material, left_out: Sequence[Text]) -> list[Text]:
    """Says at the head of the source's text what was left out. Returns the same as notes for the team."""
    notes: list[Text] = [notice("github.left_out", name=source.title, what=each) for each in left_out]
    source.text = "\n\n".join([*(f"[{Words().text(note)}]" for note in notes), source.text])
    return notes


async def _as_written(repository: Repository, path: str, data: bytes, wanted: re.Match[str] | None) -> tuple[str, str]:
    """Returns a title and the file's unparsed text, or only the `wanted` lines of it."""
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
    """Returns a file's path and content. A branch's name may hold slashes, so each way to split the link is tried."""
    if segments[:2] in (["refs", "heads"], ["refs", "tags"]) and len(segments) > 3:
        segments = segments[2:]
    for split in range(1, min(len(segments), MOST_BRANCH_SLASHES + 2)):
        branch = "/".join(segments[:split])
        path = "/".join(segments[split:])
        fetched = await repository.get(f"/contents/{quote(path)}?ref={quote(branch)}", "application/vnd.github.raw")
        if fetched.response.status_code != 404:
            break
    _require_a_file(repository.name, await repository.require(fetched))
    return path, fetched.body


def _require_a_file(name: str, fetched: Fetched) -> None:
    """Raises a Refusal if the response is a folder, a submodule, a symbolic link or a pointer to Git LFS."""
    if _LFS_POINTER.match(fetched.body):
        raise Refusal("github.in_lfs", name=name)
    if fetched.response.headers.get("content-type", "").startswith("application/json"):
        match from_json(fetched.body):
            case [{"_links": _}, *_]:
                raise Refusal("github.folder", name=name)
            case {"_links": _, "type": "submodule" | "symlink"}:
                raise Refusal("github.elsewhere", name=name)
