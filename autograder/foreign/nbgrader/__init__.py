"""nbgrader's source folders."""
