"""Runs a notebook's code in IPython: in the sandbox for grading, and in the student's own check."""
