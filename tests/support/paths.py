"""Where the tests find the checkout, their sample files and the program."""

import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
FIXTURES = CHECKOUT / "tests" / "fixtures"
PROGRAM_FOLDER = Path(sys.executable).parent
