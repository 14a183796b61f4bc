"""Least-squares CART, built one level at a time for a whole batch of trees.

Each column is sorted once. A node's rows stay contiguous and sorted, so one cumulative sum scores every split
of every node. y is quantized to integers, at about twelve digits of its range: their sums are exact, so a
tree does not depend on the rest of the batch. The squared error of one-hot classes is the Gini impurity.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bvdesk.models.solvers.sorted_rows import SortedRows
from bvdesk.models.solvers.tree_arrays import TreeArrays
from bvdesk.utils.array_types import Bools, Floats, Ints

Keys = NDArray[np.uint64]
TIE_TOLERANCE = 1e-9  # columns whose gains agree to this relative tolerance are chosen at random


@dataclass(frozen=True)
class _Nodes:
    """The nodes of one level."""

    row_counts: Ints  # distinct rows
    weights: Floats  # rows, counted as often as they were drawn
    y_sums: Floats  # (targets, nodes)
    tree_indices: Ints

    def select(self, selected: Ints) -> _Nodes:
        if len(selected) == len(self.row_counts):
            return self
        return _Nodes(
            self.row_counts[selected],
            self.weights[selected],
            self.y_sums.take(selected, axis=1),
            self.tree_indices[selected],
        )

    def create_children(self, row_counts: Ints, weights: Floats, y_sums: Floats) -> _Nodes:
        """Return the left children, which the arguments describe, followed by the right children."""
        return _Nodes(
            np.concatenate([row_counts, self.row_counts - row_counts]),
            np.concatenate([weights, self.weights - weights]),
            np.concatenate([y_sums, self.y_sums - y_sums], axis=1),
            np.concatenate([self.tree_indices, self.tree_indices]),
        )


@dataclass(frozen=True)
class _Splits:
    """The best split of each node that has one."""

    node_indices: Ints
    columns: Ints
    thresholds: Floats
    children: _Nodes
    sorted_rows: Ints  # every node's rows, sorted by its split column


def is_node_sort_faster(max_features: int, column_count: int) -> bool:
    """Return whether sorting each node by its candidate columns is faster than keeping all presorted."""
    return 3 * max_features <= column_count


def build_trees(
    rows: SortedRows,
    y: Floats,
    seeds: Ints,
    max_depth: int,
    leaf_size: int = 1,
    max_features: int | None = None,
) -> TreeArrays:
    """Build one tree for each set of `y` (sets, targets, rows).

    Each split considers `max_features` random columns, or all columns if that is None.
    """
    set_count, target_count, row_count = y.shape
    y_min = y.min(axis=(1, 2))
    unit = np.maximum((y.max(axis=(1, 2)) - y_min) * 2.0 ** (row_count.bit_length() - 52), 1e-300)
    quantized_y = np.rint((y.swapaxes(0, 1) - y_min[:, None]) / unit[:, None]).reshape(target_count, -1)
    builder = _TreeBuilder(rows, quantized_y, seeds.astype(np.uint64), leaf_size, max_features or len(rows.x))
    y_sums = builder.weighted_y.reshape(target_count, set_count, row_count).sum(axis=2)
    levels = [_Nodes(rows.row_counts, np.full(set_count, float(row_count)), y_sums, np.arange(set_count))]
    nodes = levels[0]
    node_indices = np.arange(set_count)
    order = rows.order[: 1 if builder.sorts_each_node else None]
    node_count = set_count
    split_records = []
    for level in range(max_depth):
        splits = builder.find_best_splits(nodes, order, level)
        if not len(splits.node_indices):
            break
        split_records.append(
            (node_indices[splits.node_indices], node_count, splits.columns, splits.thresholds)
        )
        levels.append(splits.children)
        is_splittable = splits.children.row_counts >= 2 * leaf_size
        selected = is_splittable.nonzero()[0]
        node_indices, node_count = node_count + selected, node_count + len(is_splittable)
        if level + 1 == max_depth or not len(selected):
            break
        order = builder.partition_rows(nodes, order, splits, is_splittable)
        nodes = splits.children.select(selected)

    column = np.zeros(node_count, dtype=np.intp)
    threshold = np.full(node_count, np.inf)
    left = np.arange(node_count)
    for parents, first_child, split_columns, thresholds in split_records:
        column[parents], threshold[parents] = split_columns, thresholds
        left[parents] = np.arange(first_child, first_child + len(parents))
    tree_indices = np.concatenate([entry.tree_indices for entry in levels])
    value = y_min[tree_indices] + unit[tree_indices] * np.concatenate(
        [entry.y_sums / entry.weights for entry in levels], 1
    )
    return TreeArrays(set_count, column, threshold, left, value, [len(entry[0]) for entry in split_records])


class _TreeBuilder:
    def __init__(self, rows: SortedRows, y: Floats, seeds: Keys, leaf_size: int, max_features: int) -> None:
        self.rows, self.seeds, self.leaf_size, self.max_features = rows, seeds, leaf_size, max_features
        self.y = y[0] if len(y) == 1 else y.argmax(axis=0)  # several targets are one-hot classes
        self.weighted_y = y if rows.weights is None else y * rows.weights
        self.columns = np.arange(len(rows.x))[:, None]
        self.sorts_each_node = is_node_sort_faster(max_features, len(rows.x))
        self.row_count = y.shape[1] // len(seeds)

    def find_best_splits(self, nodes: _Nodes, order: Ints, level: int) -> _Splits:
        row_counts, x = nodes.row_counts, self.rows.x
        ends = row_counts.cumsum()
        starts, positions = ends - row_counts, np.arange(order.shape[1])
        y = self.y.take(order[0])
        is_impure = np.maximum.reduceat(y, starts) > np.minimum.reduceat(y, starts)
        columns = self.columns
        if len(x) > 1:
            # A node's depth and any one of its rows identify it within its tree.
            node_keys = order[0].take(starts) % self.row_count * 64 + level
            random_keys = _hash_to_uniform(
                (self.seeds[nodes.tree_indices] << 32) + node_keys.astype(np.uint64), len(x)
            )
            if self.max_features < len(x):
                columns, random_keys = self._draw_columns(order[0], row_counts, random_keys)
                if self.sorts_each_node:
                    order = self.rows.sort_segments(order[0], row_counts, columns)
                else:
                    order = order.take((columns * len(positions)).repeat(row_counts, axis=1) + positions)

        left_counts = positions - (starts - 1).repeat(row_counts)
        y_sums = _accumulate_by_node(self.weighted_y.take(order, axis=1), starts, nodes.y_sums[:, None])
        if self.rows.weights is None:
            weights = left_counts.astype(float)[None]
        else:
            weights = _accumulate_by_node(self.rows.weights.take(order), starts, nodes.weights)
        is_allowed = (left_counts <= (row_counts - self.leaf_size).repeat(row_counts)) & (
            left_counts >= self.leaf_size
        )
        # The squared error falls by (left sum − mean × left weight)² × weight / (left × right weight).
        deviations = y_sums - weights * (nodes.y_sums / nodes.weights).repeat(row_counts, axis=1)[:, None]
        deviations *= deviations
        gains = deviations[0] if len(deviations) == 1 else deviations.sum(axis=0)
        gains += 1  # a split with zero gain can enable a later split with positive gain
        denominators = nodes.weights.repeat(row_counts) - weights
        denominators[:, ends - 1] = 1
        denominators *= weights
        gains *= np.divide(is_allowed, denominators, out=denominators)
        if self.rows.has_ties:
            shifts = columns * x.shape[1]
            sorted_x = x.take(
                order + (shifts if len(columns) == len(x) else shifts.repeat(row_counts, axis=1))
            )
            gains[:, :-1] *= sorted_x[:, 1:] > sorted_x[:, :-1]

        column_gains = np.maximum.reduceat(gains, starts, axis=1)
        if len(order) == 1:
            candidates = np.zeros(len(row_counts), dtype=np.intp)
            best_gains = column_gains[0]
            gain = gains[0]
            sorted_rows = order[0]
        else:
            candidates = (column_gains * (1 + TIE_TOLERANCE * random_keys)).argmax(axis=0)
            flat_indices = (candidates * len(positions)).repeat(row_counts) + positions
            best_gains = column_gains[candidates, np.arange(len(candidates))]
            gain = gains.take(flat_indices)
            sorted_rows = order.take(flat_indices)
        split_nodes = (is_impure & (best_gains > 0)).nonzero()[0]
        best_positions = (gain == best_gains.repeat(row_counts)).nonzero()[0]
        last_left = best_positions[best_positions.searchsorted(starts[split_nodes])]
        candidates = candidates[split_nodes]
        column = candidates if len(columns) == len(x) else columns[candidates, split_nodes]
        left = (
            left_counts[last_left],
            weights[candidates % len(weights), last_left],
            y_sums[:, candidates, last_left],
        )
        thresholds = _compute_thresholds(
            x[column, sorted_rows[last_left]], x[column, sorted_rows[last_left + 1]]
        )
        return _Splits(
            split_nodes, column, thresholds, nodes.select(split_nodes).create_children(*left), sorted_rows
        )

    def partition_rows(self, nodes: _Nodes, order: Ints, splits: _Splits, is_kept: Bools) -> Ints:
        """Return the row order of the children that `is_kept` selects."""
        lengths = np.zeros((2, len(nodes.row_counts)), dtype=np.intp)
        lengths[0, splits.node_indices] = splits.children.row_counts[: len(splits.node_indices)]
        lengths[1] = nodes.row_counts - lengths[0]
        destinations = np.zeros(lengths.shape, dtype=np.int8)  # 0 to be dropped, 1 to go left, 2 to go right
        destinations[:, splits.node_indices] = is_kept.reshape(2, -1) * _SIDES
        sides = destinations.T.ravel().repeat(lengths.T.ravel())
        if len(self.columns) > 1:
            side_by_row = np.empty(len(self.y), dtype=np.int8)
            side_by_row[splits.sorted_rows] = sides
            sides = side_by_row.take(order).ravel()
        return np.concatenate([order.compress(sides == side).reshape(len(order), -1) for side in (1, 2)], 1)

    def _draw_columns(self, row_indices: Ints, row_counts: Ints, random_keys: Floats) -> tuple[Ints, Floats]:
        """Return candidate columns (max_features, nodes) and their random keys.

        As in scikit-learn, drawing continues until a non-constant column is found.
        """
        columns = (
            random_keys.argmin(axis=0)[None]
            if self.max_features == 1
            else random_keys.argsort(axis=0)[: self.max_features]
        )
        if not self.rows.has_ties:
            return columns, np.take_along_axis(random_keys, columns, axis=0)
        is_constant = ~self.rows.has_distinct_values(row_indices, row_counts, columns).any(axis=0)
        if is_constant.any():
            all_columns = self.columns.repeat(is_constant.sum(), axis=1)
            is_varying = self.rows.has_distinct_values(
                row_indices[is_constant.repeat(row_counts)], row_counts[is_constant], all_columns
            )
            columns[0, is_constant] = (random_keys[:, is_constant] - is_varying).argmin(axis=0)
        return columns, np.take_along_axis(random_keys, columns, axis=0)


_SIDES = np.array([[1], [2]], dtype=np.int8)


def _accumulate_by_node(values: Floats, starts: Ints, node_totals: Floats) -> Floats:
    """Return cumulative sums that restart at each node, computed in place."""
    if values.size == values.shape[-1]:  # a flat index is several times as fast
        values.ravel()[starts[1:]] -= node_totals.ravel()[:-1]
    else:
        values[..., starts[1:]] -= node_totals[..., :-1]
    return values.cumsum(axis=-1, out=values)


def _compute_thresholds(low: Floats, high: Floats) -> Floats:
    """Return thresholds just above the midpoints, so that a midpoint goes left under any column scaling."""
    middle = low + (high - low) * (0.5 + 1e-10)
    return np.where(middle < high, middle, low)


def _hash_to_uniform(keys: Keys, count: int) -> Floats:
    """Return (count, keys) numbers in [0, 1) that depend only on their key, by Vigna's SplitMix64."""
    z = keys + np.arange(1, count + 1, dtype=np.uint64)[:, None] * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray((z >> 11).view(np.int64) * 2.0**-53)
