"""`python -m bakeoff` runs the command."""

import sys

from bakeoff_command import main

sys.exit(main())
