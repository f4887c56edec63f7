"""The parts that a sandbox imports. They hold no test, and import nothing of the judge's."""
