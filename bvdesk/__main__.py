"""`python -m bvdesk`."""

import sys

from bvdesk.cli import main

if __name__ == "__main__":
    sys.exit(main())
