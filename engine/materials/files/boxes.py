"""Upright rectangles on a page or a slide."""

import math

Box = tuple[float, ...]  # the least x and y, and then the greatest


def meet(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def middle(box: Box, share: float) -> Box:
    """The middle of a box, with `share` of its height."""
    margin = (box[3] - box[1]) * (1 - share) / 2
    return box[0], box[1] + margin, box[2], box[3] - margin


def sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def area(box: Box) -> float:
    return math.prod(sides(box))


def overlap(one: Box, other: Box) -> float:
    """The area that two boxes share."""
    return area((*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))) if meet(one, other) else 0
