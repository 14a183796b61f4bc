"""Loading and searching the glossary."""

import functools
import tomllib
from collections.abc import Mapping

from bvdesk.utils.latex import remove_formulas
from bvdesk.utils.paths import RESOURCES


@functools.cache
def load_glossary() -> Mapping[str, str]:
    """Return term → definition, in alphabetical order."""
    entries = tomllib.loads((RESOURCES / "glossary.toml").read_text(encoding="utf-8"))
    return {term: " ".join(entries[term].split()) for term in sorted(entries, key=str.casefold)}


def search_glossary(query: str) -> list[str]:
    """Return the terms whose entry contains every word of `query`, with matches in the term itself first."""
    words = _normalize_text(query).split()

    def is_match(text: str) -> bool:
        return all(word in _normalize_text(text) for word in words)

    terms = [
        term
        for term, definition in load_glossary().items()
        if is_match(f"{term} {remove_formulas(definition)}")
    ]
    return sorted(terms, key=lambda term: not is_match(term))


def _normalize_text(text: str) -> str:
    """Casefold `text`, and replace its symbols with ASCII spellings."""
    spellings = {"λ": "lambda", "σ": "sigma", "θ": "theta", "²": "2", "-": " ", "–": " "}
    return text.casefold().translate(str.maketrans(spellings))
