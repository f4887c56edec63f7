"""What was put right while a statement ran. The judge has the words for it."""

repairs: set[str] = set()  # codes
redirected: set[str] = set()  # the supplied files that were read by another path
