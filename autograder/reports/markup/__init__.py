"""Turns what a student wrote into HTML that holds no script and fetches nothing."""
