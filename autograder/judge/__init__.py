"""The trusted side: it holds the tests and the reference's results, and adds up the score."""
