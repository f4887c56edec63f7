"""otter-grader's autograder zips, master notebooks and test folders."""
