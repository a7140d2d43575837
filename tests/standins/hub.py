"""A stand-in for Hugging Face's file downloads."""

import hashlib

from aiohttp import web

from tests.standins.loopback import Server


class Hub(Server):
    def __init__(self):
        self.files, self.asked = {}, []

    def routes(self):
        return [web.get("/{owner}/{repository}/resolve/{revision}/{name}", self._file)]

    async def _file(self, request):
        self.asked.append(asked := request.match_info)
        if (data := self.files.get(asked["name"])) is None:
            raise web.HTTPForbidden
        headers = {"X-Repo-Commit": asked["revision"], "ETag": f'"{hashlib.sha256(data).hexdigest()}"'}
        return web.Response(body=data, headers=headers)
