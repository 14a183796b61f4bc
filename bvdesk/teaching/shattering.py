"""Which labelings of a few points in the plane a straight line can produce."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_POINT_COUNT = 8
MIN_MARGIN = 1e-9  # points that are closer to a line than this are on it

Labeling = tuple[bool, ...]  # the class of each point


@dataclass(frozen=True)
class Line:
    """The classifier that gives True where x·cos(angle) + y·sin(angle) > offset."""

    angle: float
    offset: float

    @classmethod
    def from_points(cls, start: Floats, end: Floats) -> Line:
        angle = math.atan2(end[1] - start[1], end[0] - start[0]) + math.pi / 2
        return cls(angle, float(start @ cls(angle, 0).normal))

    @property
    def normal(self) -> Floats:
        return np.array([math.cos(self.angle), math.sin(self.angle)])

    def get_segment(self, length: float) -> Floats:
        """Return the ends of the segment of `length` that is nearest to the origin, shape (2, 2)."""
        direction = Line(self.angle + math.pi / 2, 0).normal
        return self.offset * self.normal + np.outer([-length / 2, length / 2], direction)

    def reverse_sides(self) -> Line:
        return Line(self.angle + math.pi, -self.offset)

    def classify_points(self, points: Floats) -> Labeling:
        """Return the class of each row of `points`, shape (point_count, 2)."""
        return tuple((points @ self.normal > self.offset).tolist())


def create_polygon(point_count: int) -> Floats:
    """Return the vertices of a regular polygon of radius 0.6 with a level base, shape (point_count, 2)."""
    angles = np.pi * ((2 * np.arange(point_count) + 1) / point_count - 0.5)
    return 0.6 * np.column_stack([np.cos(angles), np.sin(angles)])


def list_labelings(point_count: int) -> list[Labeling]:
    return list(itertools.product((False, True), repeat=point_count))


def find_separating_line(points: Floats, labeling: Labeling) -> Line | None:
    """Return the maximum-margin line that gives `points` their `labeling`, or None if there is none.

    That line is parallel or perpendicular to the segment between two of the points, so the search is exact.
    """
    labels = np.array(labeling)
    if labels.all() or not labels.any():
        distance = float(np.abs(points[:, 1]).max()) + 0.1
        return Line(math.pi / 2, -distance if labels.all() else distance)
    best_line, best_gap = None, 2 * MIN_MARGIN
    for start, end in itertools.permutations(points, 2):
        for turn in (0, math.pi / 2):
            line = Line(Line.from_points(start, end).angle + turn, 0)
            scores = points @ line.normal
            low, high = scores[~labels].max(), scores[labels].min()
            if high - low > best_gap:
                best_line, best_gap = Line(line.angle, float(low + high) / 2), high - low
    return best_line


def count_separable_labelings(point_count: int) -> int:
    """Return how many labelings of the vertices of a regular polygon a line can produce."""
    if point_count not in range(1, MAX_POINT_COUNT + 1):
        raise InputError(f"The point count must be an integer from 1 to {MAX_POINT_COUNT}.")
    points = create_polygon(int(point_count))
    return sum(find_separating_line(points, labeling) is not None for labeling in list_labelings(len(points)))


class ShatteringExercise:
    """A student's attempt to produce every labeling of `points` with a line."""

    def __init__(self, point_count: int) -> None:
        self.points = create_polygon(point_count)
        self.labelings = list_labelings(point_count)
        self.target = self.labelings[1]
        self.line: Line | None = None
        self.outcomes: dict[Labeling, Line | None] = {}  # None for a labeling that no line produces

    @property
    def separated_count(self) -> int:
        return sum(line is not None for line in self.outcomes.values())

    @property
    def is_complete(self) -> bool:
        return len(self.outcomes) == len(self.labelings)

    def select_target(self, labeling: Labeling) -> None:
        self.target, self.line = labeling, self.outcomes.get(labeling)

    def select_next_target(self) -> None:
        """Select the next labeling without an outcome, if there is one."""
        index = self.labelings.index(self.target) + 1
        remaining = (
            labeling
            for labeling in self.labelings[index:] + self.labelings[:index]
            if labeling not in self.outcomes
        )
        self.select_target(next(remaining, self.target))

    def move_point(self, index: int, position: Floats) -> None:
        """Move a point, and discard the outcomes, which held for the previous positions."""
        self.points[index], self.line, self.outcomes = position, None, {}

    def move_line(self, line: Line) -> None:
        """Show `line`, with its classes on the sides that agree best with the target."""
        match_count = np.equal(line.classify_points(self.points), self.target).sum()
        self.line = line if 2 * match_count >= len(self.points) else line.reverse_sides()

    def submit_line(self) -> None:
        """Record the labeling that the line produces, and its complement: the same line, sides reversed."""
        if self.line:
            for line in (self.line, self.line.reverse_sides()):
                self.outcomes[line.classify_points(self.points)] = line

    def solve_target(self) -> None:
        """Record a line for the target and its complement, or that there is none."""
        self.line = find_separating_line(self.points, self.target)
        if self.line is None:
            self.outcomes |= {self.target: None, tuple(not label for label in self.target): None}
        self.submit_line()
