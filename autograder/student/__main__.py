"""`python -m autograder check NOTEBOOK`, as it ships in the handout."""

import argparse
import sys
from pathlib import Path

from autograder.errors import UserError
from autograder.student.rehearsal import check_file

parser = argparse.ArgumentParser(
    prog="python -m autograder",
    description="Check your notebook before you submit it.",
)
parser.add_argument("command", choices=["check"])
parser.add_argument("notebook", type=Path)
parser.add_argument(
    "--tests-only",
    action="store_true",
    help="show failing public tests and nothing else",
)
arguments = parser.parse_args()
sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
try:
    sys.exit(check_file(arguments.notebook, tests_only=arguments.tests_only))
except UserError as error:
    sys.exit(f"Error: {error}")
