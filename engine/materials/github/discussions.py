"""Reads an issue or a pull request as one text of bounded length."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from engine.materials.github.api import Repository
from engine.text.words import Notice, Refusal, Words, notice

MOST_ITEMS = 100  # one page of the API
LONGEST_TALK = 60_000
LONGEST_DIFF = 200_000
Json = dict[str, Any]


@dataclass
class Piece:
    text: str = ""
    left_out: list[Notice] = field(default_factory=list)


async def read_discussion(repository: Repository, number: str) -> tuple[str, Piece]:
    """Returns the title and the text of an issue or a pull request. The two share their numbers."""
    issue = await repository.json(f"/issues/{number}")
    lists = [_list(repository, f"/issues/{number}/comments", "comments", _comment, LONGEST_TALK)]
    state = issue["state"]
    if pull := issue.get("pull_request"):
        state = "merged" if pull.get("merged_at") else state
        lists += [
            _list(repository, f"/pulls/{number}/reviews", "reviews", _review, LONGEST_TALK),
            _list(repository, f"/pulls/{number}/comments", "review_comments", _review_comment, LONGEST_TALK),
            _list(repository, f"/pulls/{number}/files", "changed_files", _change, LONGEST_DIFF),
        ]
    pieces = await asyncio.gather(*lists)
    head = f"# {issue['title']}\n\n{'Pull request' if pull else 'Issue'} by {_author(issue)}, {state}."
    texts = [head, issue.get("body"), *(piece.text for piece in pieces)]
    left_out = [each for piece in pieces for each in piece.left_out]
    return issue["title"], Piece("\n\n".join(filter(None, texts)), left_out)


async def _list(repository: Repository, path: str, kind: str, write: Callable[[Json], str], room: int) -> Piece:
    """Reads the first page of a list, such as the comments, and notes what it leaves out."""
    what = notice(f"github.{kind}")
    try:
        fetched = await repository.require(await repository.get(f"{path}?per_page={MOST_ITEMS}"))
    except Refusal as refusal:
        return Piece(left_out=[notice("github.list_unread", what=what, why=refusal.notice)])
    items = from_json(fetched.body)
    texts = []
    too_long = 0
    for text in map(write, items):
        if len(text) > room:
            too_long += 1
        else:
            texts.append(text)
            room -= len(text)
    piece = Piece("\n\n".join([f"## {Words().text(what).capitalize()}", *texts]) if texts else "")
    if too_long:
        piece.left_out.append(notice("github.too_long", what=what, count=too_long))
    if "next" in fetched.response.links:
        piece.left_out.append(notice("github.beyond", what=what, limit=MOST_ITEMS))
    if undiffed := sum("filename" in each and _lacks_diff(each) for each in items):
        piece.left_out.append(notice("github.no_diff", count=undiffed))
    return piece


def _author(item: Json) -> str:
    return str((item.get("user") or {}).get("login", "a deleted account"))


def _comment(comment: Json) -> str:
    return f"{_author(comment)}, {comment['created_at'][:10]}:\n{comment.get('body') or ''}"


def _review(review: Json) -> str:
    return f"{_author(review)}, {review['state'].lower().replace('_', ' ')}:\n{review.get('body') or ''}".strip()


def _review_comment(comment: Json) -> str:
    line = comment.get("line") or comment.get("original_line")
    place = f"{comment['path']}:{line}" if line else comment["path"]
    return f"On {place}, {_comment(comment)}"


def _change(file: Json) -> str:
    head = f"### {file['filename']} ({file['status']}, +{file['additions']} -{file['deletions']})"
    return f"{head}\n{file.get('patch', '')}".strip()


def _lacks_diff(file: Json) -> bool:
    """Whether GitHub left a changed file's diff out, as it does for a binary or very large one."""
    return "patch" not in file and (file["status"] != "renamed" or bool(file["changes"]))
