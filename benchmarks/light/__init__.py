"""One light machine-learning assignment and a made-up class for it, in our format, otter's and nbgrader's."""
