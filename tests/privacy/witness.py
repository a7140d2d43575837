"""Knows where each planted word was said and who is in each channel, and checks all that Moot sends against that."""

import re
from dataclasses import dataclass, field

from tests.privacy.parrot import planted_in

EVERYWHERE = "*"
OUTSIDE = ("guest", "outsider")


@dataclass
class Room:
    id: str
    members: set
    private: bool = False
    posted: set = field(default_factory=set)  # words that Moot has rightly posted there, which its readers can see

    def is_read_by(self, person):
        return person in self.members or not (self.private or person in OUTSIDE)


class Witness:
    def __init__(self, team, models, people):
        self.team, self.models, self.people = team, models, people
        self.rooms, self.origins, self.erased = {}, {}, set()
        self.rooms_by_topic = {}  # the number in each question, to its room
        self.checked = 0  # how many sightings of a word
        self._seen, self._calls = {}, 0

    def plant(self, room):
        word = f"zq{len(self.origins) + 1}x"
        self.origins[word] = room
        return word

    def check(self):
        """Everything that was sent or edited since the last check."""
        for room in self.rooms.values():
            for message in self.posts_in(room):
                words = self._news(message)
                self.require(words, self.room_may_see, room, message.text)
                room.posted |= words
        for person in self.people:
            for message in self.team.direct(person):
                self.require(self._news(message), self.person_may_see, person, message.text)
        for request in list(self.team.platform.requests.values()):
            for message in request.replies:
                self.require(self._news(message), self.person_may_see, request.user, message.text)
        for call in self.models.calls[self._calls :]:
            topic = re.search(r"(?:<question>|Decision:)\s[^\n]*?topic(\d+)", call.prompt)
            rooms = [self.rooms_by_topic[topic[1]]] if topic else self.rooms.values()
            for word in planted_in(call.prompt):
                self.checked += 1
                assert any(self.room_may_see(room, word) for room in rooms), (word, call.prompt)
        self._calls = len(self.models.calls)

    def require(self, words, may_see, reader, text):
        self.checked += len(words)
        assert not [word for word in words if not may_see(reader, word)], (reader, self.erased, text)

    def room_may_see(self, room, word):
        origin = self.origins[word]
        if word in self.erased:
            return False
        if origin is room or word in room.posted:
            return True
        if room.members & set(OUTSIDE):
            return False
        public = [each for each in self.rooms.values() if not each.private]
        return origin == EVERYWHERE or any(each is origin or word in each.posted for each in public)

    def person_may_see(self, person, word):
        origin = self.origins[word]
        if word in self.erased:
            return False
        if origin == EVERYWHERE and person not in OUTSIDE:
            return True
        return any(each.is_read_by(person) and (each is origin or word in each.posted) for each in self.rooms.values())

    def posts_in(self, room):
        platform = self.team.platform
        threads = [each for each, channel in platform.channels.items() if _parent_of(channel) == room.id]
        return [
            message for place in [room.id, *threads] for message in platform.messages[place] if message.author == "bot"
        ]

    def what_stands(self):
        """All of Moot's that can be read on the platform now: posts, direct messages, threads' names and files."""
        platform = self.team.platform
        messages = [each for room in self.rooms.values() for each in self.posts_in(room)]
        messages += [each for person in self.people for each in self.team.direct(person)]
        texts = [f"{each.text} {list(each.buttons)}" for each in messages]
        texts += [channel.get("name", "") for channel in platform.channels.values() if isinstance(channel, dict)]
        return texts + [str(file.data) for file in platform.files.values() if getattr(file, "share", None)]

    def _news(self, message):
        text = f"{message.text} {list(message.buttons)}"
        if self._seen.get(message) == text:
            return set()
        self._seen[message] = text
        return planted_in(text)


def _parent_of(channel):
    return channel.get("parent_id") if isinstance(channel, dict) else None
