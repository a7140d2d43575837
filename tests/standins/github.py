"""GitHub's REST API as an Enterprise server has it, under /api/v3: issues, pull requests and contents."""

import base64
import hashlib
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.standins.loopback import Server

TOKEN = "github-test-token"
WHEN = "2026-03-01T10:00:00Z"


@dataclass
class Repository:
    private: bool = False
    granted: bool = True  # to the token
    issues: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)  # by their path below the repository
    files: dict = field(default_factory=dict)  # by branch and path
    submodules: set = field(default_factory=set)  # their paths

    def in_lfs(self, branch, path, data):
        """The API gives the pointer that Git holds, and not the file."""
        oid = hashlib.sha256(data).hexdigest()
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n"
        self.files[branch, path] = pointer.encode()

    def issue(self, number, title, body, comments=()):
        self.issues[number] = {"number": number, "title": title, "body": body, "state": "open", "user": user("ana")}
        self.lists[f"issues/{number}/comments"] = [comment(each) for each in comments]

    def pull(self, number, title, body, comments=(), reviews=(), on_lines=(), patches=None):
        self.issue(number, title, body, comments)
        self.issues[number]["pull_request"] = {"merged_at": None}
        self.lists[f"pulls/{number}/reviews"] = [
            {"user": user("cy"), "state": "CHANGES_REQUESTED", "body": each} for each in reviews
        ]
        self.lists[f"pulls/{number}/comments"] = [
            comment(each) | {"path": "cache.py", "line": None, "original_line": 7, "user": None} for each in on_lines
        ]
        self.lists[f"pulls/{number}/files"] = [
            {"filename": name, "status": "modified", "additions": 1, "deletions": 1, "changes": 2}
            | ({"patch": patch} if patch else {})
            for name, patch in (patches or {}).items()
        ]


def user(login):
    return {"login": login}


def comment(body):
    return {"user": user("bo"), "created_at": WHEN, "body": body}


def entry(kind, path):
    return {"type": kind, "path": path, "name": path.rpartition("/")[2], "_links": {"self": f"contents/{path}"}}


def error(status, message, headers=None):
    return web.json_response({"message": message, "status": str(status)}, status=status, headers=headers)


class GitHub(Server):
    def __init__(self):
        self.repositories, self.moved, self.requests, self.remaining = {}, {}, [], 5_000
        self.too_fast = False  # the secondary limit, which may come with no header that says so

    def routes(self):
        return [web.get("/api/v3/repos/{owner}/{name}{rest:(/.*)?}", self._answer)]

    @property
    def api(self):
        return f"{self.url}/api/v3"

    @property
    def env(self):
        return {"GITHUB_API_URL": self.api, "GITHUB_TOKEN": TOKEN}

    @property
    def with_token(self):
        """The paths that were asked for with any token."""
        return [path for path, authorization in self.requests if authorization]

    def add(self, name, **traits):
        self.repositories[name] = Repository(**traits)
        return self.repositories[name]

    async def _answer(self, request):
        authorization = request.headers.get("Authorization")
        self.requests.append((request.path, authorization))
        name, rest = "{owner}/{name}".format(**request.match_info).lower(), request.match_info["rest"].lstrip("/")
        if "User-Agent" not in request.headers:
            return web.Response(status=403, text="Request forbidden by administrative rules.")
        if authorization not in (None, f"Bearer {TOKEN}"):
            return error(401, "Bad credentials")
        if self.too_fast:
            message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
            return error(403, message, {"x-ratelimit-remaining": str(self.remaining)})
        if not self.remaining:
            limit = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1_790)}
            return error(403, "API rate limit exceeded", limit)
        self.remaining -= 1
        if name in self.moved:
            return error(301, "Moved Permanently", {"Location": f"{self.moved[name]}/{rest}"})
        repository = self.repositories.get(name)
        if not repository or (repository.private and not (authorization and repository.granted)):
            return error(404, "Not Found")
        return self._within(repository, name, rest, request)

    def _within(self, repository, name, rest, request):
        kind, _, which = rest.partition("/")
        if not rest:
            return web.json_response({"full_name": name, "private": repository.private})
        if rest in repository.lists or rest in ("issues", "pulls", "commits"):
            return self._first_page(repository.lists.get(rest, []), request)
        if kind == "issues" and which.isdecimal() and int(which) in repository.issues:
            return web.json_response(repository.issues[int(which)])
        if kind == "contents" and (data := repository.files.get((request.query.get("ref", "main"), which))):
            if "vnd.github.raw" in request.headers.get("Accept", ""):
                return web.Response(body=data, content_type="application/vnd.github.raw")
            return web.json_response({"type": "file", "encoding": "base64", "content": base64.b64encode(data).decode()})
        if kind == "contents":
            return self._other_than_a_file(repository, request.query.get("ref", "main"), which.rstrip("/"))
        return error(404, "Not Found")

    def _other_than_a_file(self, repository, ref, path):
        """It is described in JSON, whatever was asked for."""
        if path in repository.submodules:
            return web.json_response(entry("submodule", path))
        inside = [name for branch, name in repository.files if branch == ref and name.startswith(f"{path}/")]
        return web.json_response([entry("file", name) for name in inside]) if inside else error(404, "Not Found")

    def _first_page(self, items, request):
        size = min(int(request.query.get("per_page", 30)), 100)
        more = {"Link": f'<{request.url.update_query(page=2)}>; rel="next"'} if len(items) > size else {}
        return web.json_response(items[:size], headers=more)
