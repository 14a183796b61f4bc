"""One column's cells, grouped by shape (see `cell_patterns`)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count

import numpy as np

from bvdesk.tables.cell_patterns import is_missing, mask_digits, normalize_numerals
from bvdesk.utils.array_types import Bools, Floats, Ints

CELL_DELIMITER = "\0"  # never occurs in a grid
_BLOCK_SIZE = 2_000


def factorize_texts(texts: Iterable[str]) -> tuple[list[str], Ints]:
    """Return the distinct `texts` in order of appearance, and each text's index among them."""
    code_by_text: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_by_text.__getitem__, texts), np.intp)
    return list(code_by_text), codes


def join_blocks(texts: list[str]) -> Iterator[str]:
    """Yield blocks of joined `texts`, for bulk string operations without a copy of the whole column."""
    return (
        CELL_DELIMITER.join(texts[start : start + _BLOCK_SIZE]) for start in range(0, len(texts), _BLOCK_SIZE)
    )


@dataclass(frozen=True, eq=False)
class ColumnCells:
    name: str
    texts: list[str]
    rows: Ints  # the grid row of each cell
    numeric_values: Floats | None = None  # the values of a workbook's numeric cells; NaN for other cells

    @cached_property
    def _factorized_shapes(self) -> tuple[list[str], Ints]:
        shapes = chain.from_iterable(
            mask_digits(block).split(CELL_DELIMITER) for block in join_blocks(self.texts)
        )
        if self.numeric_values is None:
            return factorize_texts(shapes)
        # A numeric cell's text is generated, so it is no evidence of the decimal mark.
        text_mask = np.isnan(self.numeric_values).tolist()
        return factorize_texts(
            shape if is_text else "9" for shape, is_text in zip(shapes, text_mask, strict=True)
        )

    @property
    def shapes(self) -> list[str]:
        """The distinct shapes."""
        return self._factorized_shapes[0]

    @property
    def shape_indices(self) -> Ints:
        """Each cell's index into `shapes`."""
        return self._factorized_shapes[1]

    @cached_property
    def shape_counts(self) -> dict[str, int]:
        return dict(zip(self.shapes, np.bincount(self.shape_indices).tolist(), strict=True))

    @cached_property
    def present(self) -> Bools:
        """The mask of non-missing cells."""
        return ~self.match_shapes(is_missing)

    def with_ascii_numerals(self) -> ColumnCells:
        """Return the cells with ASCII digits and marks."""
        if all(normalize_numerals(block) is block for block in join_blocks(self.texts)):
            return self
        return replace(self, texts=list(map(normalize_numerals, self.texts)))

    def match_shapes(self, predicate: Callable[[str], object]) -> Bools:
        """Return the mask of cells whose shape satisfies `predicate`."""
        return np.array([bool(predicate(shape)) for shape in self.shapes])[self.shape_indices]

    def select_texts(self, mask: Bools) -> list[str]:
        """Return the texts where `mask` is true."""
        return self.texts if mask.all() else list(compress(self.texts, mask.tolist()))

    def format_example(self, mask: Bools) -> str:
        """Return the text and row number of the first cell where `mask` is true."""
        index = int(np.argmax(mask))
        return f"“{self.texts[index][:40]}” in row {self.rows[index] + 1}"
