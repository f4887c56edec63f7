"""Importing this, in the warm process, readies it for converted assignments."""

import builtins

from autograder.foreign.inside import pristine, probe

pristine.watch()
builtins.__grading__ = probe  # type: ignore[attr-defined]
