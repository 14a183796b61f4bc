"""The bundled sample datasets."""

from dataclasses import dataclass
from pathlib import Path

from bvdesk.utils.paths import RESOURCES


@dataclass(frozen=True)
class SampleDataset:
    title: str
    path: Path
    target: str
    features: tuple[str, ...]
    credit: str
    rows: str = "independent"
    rows_by: str | None = None


SAMPLES = (
    SampleDataset(
        "Penguins: body mass",
        RESOURCES / "data" / "penguins.csv",
        "body_mass_g",
        ("flipper_length_mm",),
        "Horst, Hill and Gorman; collected by Kristen Gorman and Palmer Station LTER. CC0.",
    ),
    SampleDataset(
        "Households: food spending",
        RESOURCES / "data" / "engel.csv",
        "foodexp",
        ("income",),
        "Engel (1857), in Koenker and Bassett (1982). Public domain.",
    ),
    SampleDataset(
        "Mauna Loa: carbon dioxide",
        RESOURCES / "data" / "co2.csv",
        "co2",
        ("date",),
        "Keeling and Whorf (2004). Public domain.",
        rows="ordered",
        rows_by="date",
    ),
    SampleDataset(
        "The Nile: yearly flow",
        RESOURCES / "data" / "nile.csv",
        "volume",
        ("year",),
        "Cobb (1978). Public domain.",
        rows="ordered",
        rows_by="year",
    ),
)
