"""Converts otter and nbgrader assignments into ordinary ones."""
