import sys
from pathlib import Path

# The scripts import one another as top-level modules, since "packaging" is an installed library's name.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
