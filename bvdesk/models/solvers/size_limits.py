"""Limits on the size of a fit, and on the cost of a default sweep."""

import math
from collections.abc import Sequence
from itertools import accumulate

MAX_TERMS = 20_000
MAX_ELASTIC_NET_TERMS = 2_000  # all of them can be active at once, in a square matrix
MAX_FACTOR_ELEMENTS = 5_000_000  # in the factored matrix; an SVD holds about ten such matrices
MAX_SWEEP_COST = 4e7  # multiplications for one training set: a second or two for 200 of them
MAX_LOGISTIC_WEIGHTS = 2_000  # the dimension of the Hessian
MAX_EXPANSION_ELEMENTS = 20_000_000  # terms × rows, which every Newton step reads
MAX_LOGISTIC_SWEEP_COST = 1e7  # multiplications in one Newton step of every model
MAX_SEARCH_COST = 6e7  # multiplications in the factorization of one fold
MAX_LOGISTIC_SEARCH_COST = 1e7  # multiplications in one Newton step


def get_max_terms(row_count: int, penalty: str) -> int:
    memory_limit = max(math.isqrt(MAX_FACTOR_ELEMENTS), MAX_FACTOR_ELEMENTS // row_count)
    return min(memory_limit, MAX_ELASTIC_NET_TERMS if penalty == "elastic-net" else MAX_TERMS)


def get_max_logistic_terms(row_count: int, score_count: int, is_sparse: bool) -> int:
    weight_limit = MAX_LOGISTIC_WEIGHTS // score_count
    return min(
        MAX_EXPANSION_ELEMENTS // row_count,
        weight_limit if is_sparse or row_count > weight_limit else MAX_TERMS,
    )


def is_affordable_in_search(term_count: int, row_count: int, score_count: int, is_smallest: bool) -> bool:
    """Return whether a comparison of models includes this size. `score_count` is 0 in regression.

    A family's smallest size may cost five times as much as the others.
    """
    cost = term_count * row_count * min(term_count, row_count) / (5 if is_smallest else 1)
    return cost * score_count**2 <= MAX_LOGISTIC_SEARCH_COST if score_count else cost <= MAX_SEARCH_COST


def count_affordable_logistic_models(
    term_counts: Sequence[int], row_count: int, score_count: int, is_sparse: bool
) -> int:
    """Return how many of the ascending `term_counts` fit MAX_LOGISTIC_SWEEP_COST, and at least two."""
    hessian_sizes = (
        score_count * (1 + (term_count if is_sparse else min(term_count, row_count)))
        for term_count in term_counts
    )
    costs = (
        hessian_size**2 * (row_count / min(score_count, 2) + hessian_size * (1 if is_sparse else 1 / 6))
        + term_count * row_count * min(term_count, row_count) / 5
        for term_count, hessian_size in zip(term_counts, hessian_sizes, strict=True)
    )
    return max(2, sum(total <= MAX_LOGISTIC_SWEEP_COST for total in accumulate(costs)))


def count_affordable_models(
    term_counts: Sequence[int], row_count: int, is_nested: bool, is_linear: bool
) -> int:
    """Return how many of the ascending `term_counts` fit MAX_SWEEP_COST, and at least two."""
    # Besides the factorization, each term is evaluated at the rows and at about 200 test points.
    costs: list[float] = [
        term_count * (row_count + 200) * (min(term_count, row_count) + 30) for term_count in term_counts
    ]
    if not is_nested:
        costs = list(accumulate(costs))
    if not is_linear:
        active_set_costs = accumulate(
            10 * term_count * min(term_count, row_count) * (min(term_count, row_count) + 30)
            for term_count in term_counts
        )
        costs = [
            cost + active_set_cost for cost, active_set_cost in zip(costs, active_set_costs, strict=True)
        ]
    return max(2, sum(total <= MAX_SWEEP_COST for total in costs))
