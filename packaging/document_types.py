"""The file types that bvdesk.app declares in its Info.plist."""

from bvdesk.experiment.experiment_file import SUFFIX as EXPERIMENT_SUFFIX
from bvdesk.project.lesson import SUFFIX as LESSON_SUFFIX
from bvdesk.tables.table import SUFFIXES as TABLE_SUFFIXES


def create_document_types() -> list[dict[str, object]]:
    """Return CFBundleDocumentTypes. The rank "Alternate" offers bvdesk without making it the default."""
    return [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in suffixes],
            "CFBundleTypeRole": role,
            "LSHandlerRank": rank,
        }
        for name, suffixes, role, rank in (
            ("bvdesk experiment", [EXPERIMENT_SUFFIX], "Editor", "Owner"),
            ("bvdesk lesson", [LESSON_SUFFIX], "Viewer", "Owner"),
            ("Table", TABLE_SUFFIXES, "Viewer", "Alternate"),
        )
    ]
