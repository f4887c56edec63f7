"""Stored results and marks, and the scores that follow from them."""
