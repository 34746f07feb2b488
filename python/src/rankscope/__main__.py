"""`python -m rankscope` is the `rankscope` command."""

import sys

from .commands import main

sys.exit(main())
