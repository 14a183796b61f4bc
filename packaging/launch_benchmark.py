"""Time the Linux bundle from launch to a result on the screen, against a bundled minimal pyqtgraph window.

Run `python packaging/build.py linux` first, and nothing else meanwhile.
"""

import os
import statistics
import tempfile

from build_linux import build_stripped_bundle
from environment import ROOT
from virtual_display import start_virtual_display

ROUND_COUNT = 15


def main() -> None:
    executables = {
        name: ROOT / "build" / name / "frozen" / "bvdesk" / "bvdesk" for name in ("linux", "baseline")
    }
    if not executables["baseline"].exists():
        build_stripped_bundle("baseline", "baseline")
    durations: dict[str, list[float]] = {name: [] for name in executables}
    with start_virtual_display() as display, tempfile.TemporaryDirectory() as profile_directory:
        os.environ["BVDESK_PROFILE"] = profile_directory
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as bvdesk sets it; the baseline would be slower without
        for _ in range(ROUND_COUNT + 1):
            for name, executable in executables.items():
                with display.run_until_plotted([executable]) as seconds:
                    durations[name].append(seconds)
    # The first round warms the caches.
    measured, baseline = (statistics.median(samples[1:]) for samples in durations.values())
    ratio = measured / baseline
    print(f"bvdesk {measured:.3f} s, baseline {baseline:.3f} s: {ratio:.2f} times (medians of {ROUND_COUNT})")


if __name__ == "__main__":
    main()
