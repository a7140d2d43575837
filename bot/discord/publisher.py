"""A debate's messages in Discord: how they look, where they are, and how fast they may be sent."""

import discord

from bot.chat.publisher import ChatPublisher
from bot.discord import rendering
from bot.discord.channels import DiscordChannels
from bot.discord.posting import Posting
from bot.views.posts import Post
from engine.record.state import Debate
from jobs.service import Channels, Page, Place, Rate, Service


class DiscordPublisher(ChatPublisher, Posting):
    def __init__(self, service: Service, client: discord.Client, token: str) -> None:
        ChatPublisher.__init__(self, service)
        Posting.__init__(self, client, token)

    def channels(self, workspace: str) -> Channels:
        return DiscordChannels(self._client, workspace, sign_in=self._require_sign_in)

    def pages(self, post: Post) -> list[Page]:
        return rendering.pages(post)

    def link(self, debate: Debate, card: str) -> str:
        guild = debate.workspace.partition(":")[2]
        return f"https://discord.com/channels/{guild if guild.isdigit() else '@me'}/{debate.opened.channel}/{card}"

    def rates(self, place: Place, editing: bool) -> list[Rate]:
        # discord.py keeps these too, but for its own process only.
        where = f"discord:{'edits' if editing else 'posts'}:{place.thread or place.channel or place.user}"
        return [
            Rate(where, 1, burst=5),
            Rate(f"{place.workspace}:all", 1 / 15, burst=10),
            Rate("discord:all", 1 / 35, burst=10),
        ]
