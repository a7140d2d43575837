"""The service's installations, as Bolt's OAuth flow wants them."""

from typing import Any

from slack_sdk.oauth.installation_store import Installation
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore

from jobs.service import Installations, Installed


def workspace_of(team_id: str | None) -> str:
    return f"slack:{team_id}"


class OAuthStore(AsyncInstallationStore, AsyncOAuthStateStore):
    def __init__(self, installations: Installations) -> None:
        self._installations = installations

    async def async_save(self, installation: Installation) -> None:
        installed = Installed(
            token=installation.bot_token or "",
            bot_id=installation.bot_id or "",
            bot_user_id=installation.bot_user_id or "",
        )
        await self._installations.save(workspace_of(installation.team_id), installed)

    async def async_issue(self, *args: Any, **kwargs: Any) -> str:
        return await self._installations.issue_state()

    async def async_consume(self, state: str) -> bool:
        return await self._installations.consume_state(state)
