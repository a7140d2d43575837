"""Lays out the picture of an argument: a column for each seat, a band for each round, an arrow for each answer."""

from dataclasses import dataclass, field

from bot.views.words import words_for
from engine.record.state import Debate
from engine.record.turns import Claim
from engine.text.plain import clip

WIDTH, MARGIN, ROW, NODE = 380, 26, 30, 50
_YIELDS = ("concession", "support", "can_agree", "revision")
_NEUTRAL = ("question", "answer", "reason", "evidence", "compromise", "holds", "")


@dataclass(frozen=True)
class Node:
    claim: Claim
    x: float
    y: float
    conceded: bool


@dataclass
class ArgumentMap:
    columns: list[tuple[str, float]] = field(default_factory=list)
    bands: list[tuple[int, float]] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    arrows: list[tuple[str, str]] = field(default_factory=list)  # path, and "attack", "yield" or "answer"
    height: float = 26


def lay_out(debate: Debate) -> ArgumentMap:
    claims, picture = debate.claims, ArgumentMap()
    name = words_for(debate).text
    seats = list(dict.fromkeys(name(speech.seat) for closed in debate.rounds for speech in closed.speeches))
    step = (WIDTH - MARGIN) / max(1, len(seats))
    centres = {seat: MARGIN + step * (index + 0.5) for index, seat in enumerate(seats)}
    picture.columns = [(clip(seat, max(4, int(step / 7.5))), x) for seat, x in centres.items()]
    conceded = {claim.answers for claim in claims.values() if claim.kind == "concession"}
    for closed in debate.rounds:
        picture.bands.append((closed.number, picture.height))
        for speech in closed.speeches:
            for row, claim in enumerate(speech.claims):
                y = picture.height + ROW * (row + 0.7)
                picture.nodes.append(Node(claims[claim.id], centres[name(speech.seat)], y, claim.id in conceded))
        picture.height += ROW * (max(len(speech.claims) for speech in closed.speeches) + 0.4)
    placed = {node.claim.id: node for node in picture.nodes}
    for node in picture.nodes:
        if target := placed.get(node.claim.answers):
            side = 1 if target.x >= node.x else -1
            facing = -side if target.x != node.x else side
            start, end = node.x + side * NODE / 2, target.x + facing * (NODE / 2 + 2)
            bends = f"{start + side * 45:.0f},{node.y:.0f} {end + facing * 45:.0f},{target.y:.0f}"
            path = f"M{start:.0f},{node.y:.0f} C{bends} {end:.0f},{target.y:.0f}"
            kind = node.claim.kind
            picture.arrows.append((path, "yield" if kind in _YIELDS else "answer" if kind in _NEUTRAL else "attack"))
    return picture
