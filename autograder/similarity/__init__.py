"""Finds submissions whose code is alike. It is a lead for a person, and never changes a grade."""
