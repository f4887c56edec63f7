"""Reading notebooks, and working out from their text what to run."""
