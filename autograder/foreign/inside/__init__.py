"""The part that runs in the sandbox. It imports nothing from the judge's side, and holds no test."""
