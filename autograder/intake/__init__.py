"""Finds who submitted what, and when, in folders, zips and LMS downloads."""
