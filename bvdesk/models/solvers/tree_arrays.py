"""A batch of trees, stored in flat arrays and traversed one level at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.utils.array_types import Floats, Ints

MIN_COMPACTION_LEVEL = 3  # few points reach a leaf this early
MIN_COMPACTION_POINTS = 2_000  # with fewer, compaction costs more than it saves


@dataclass(frozen=True)
class TreeArrays:
    """Node t is the root of tree t. A leaf is its own left child, and its threshold is infinite."""

    tree_count: int
    column: Ints
    threshold: Floats  # a point goes right if it is above this
    left: Ints
    value: Floats  # (targets, nodes): the mean of the node's rows
    split_counts: Sequence[int]  # at each depth; also the offset from a left child to its right sibling

    def predict_at_depths(self, query_x: Floats, depths: Sequence[int]) -> Iterator[Floats]:
        """Yield predictions (targets, trees, points) of the trees truncated at each of the ascending
        `depths`.

        `query_x` has shape (sets, points, columns). Each set maps to an equally long range of trees.
        """
        return (self.value.take(nodes, axis=1) for nodes in self._traverse_levels(query_x, depths))

    def find_leaves(self, query_x: Floats) -> Ints:
        """Return the leaf index of each point, shape (trees, points)."""
        return next(self._traverse_levels(query_x, [len(self.split_counts)]))

    def _traverse_levels(self, query_x: Floats, depths: Sequence[int]) -> Iterator[Ints]:
        set_count, point_count, column_count = query_x.shape
        query_x = np.ascontiguousarray(query_x)
        nodes: Ints = np.arange(self.tree_count).reshape(set_count, -1, 1)
        offsets: Ints = np.arange(0, query_x.size, column_count).reshape(set_count, 1, point_count)
        current_depth, all_nodes, active_indices = 0, nodes, None
        for depth in depths:
            for level, split_count in enumerate(self.split_counts[current_depth:depth], current_depth):
                thresholds = self.threshold.take(nodes)
                if level >= MIN_COMPACTION_LEVEL and column_count > 1 and nodes.size > MIN_COMPACTION_POINTS:
                    is_internal = thresholds < np.inf
                    if (
                        2 * np.count_nonzero(is_internal) < is_internal.size
                    ):  # drop the points that reached a leaf
                        if active_indices is None:
                            all_nodes, offsets = nodes, np.broadcast_to(offsets, nodes.shape).ravel()
                        else:
                            all_nodes.ravel()[active_indices] = nodes
                        internal_indices = np.flatnonzero(is_internal)
                        active_indices = (
                            internal_indices
                            if active_indices is None
                            else active_indices.take(internal_indices)
                        )
                        nodes = nodes.take(internal_indices)
                        thresholds = thresholds.take(internal_indices)
                        offsets = offsets.take(internal_indices)
                x = query_x.mT if column_count == 1 else query_x.take(self.column.take(nodes) + offsets)
                nodes = (x > thresholds) * split_count + self.left.take(nodes)
            current_depth = depth
            if active_indices is None:
                all_nodes = nodes
            else:
                all_nodes.ravel()[active_indices] = nodes
            nodes_by_tree = all_nodes.reshape(self.tree_count, -1)
            yield (
                nodes_by_tree
                if nodes_by_tree.shape[1] == point_count
                else nodes_by_tree.repeat(point_count, axis=1)
            )
