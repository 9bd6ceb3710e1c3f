"""`python -m rankroc`."""

import sys

from rankroc._cli.main import main

sys.exit(main())
