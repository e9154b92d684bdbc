"""`python -m svmstudio`."""

import sys

from svmstudio.cli import main

sys.exit(main())
