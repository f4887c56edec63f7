"""The untrusted side: a warm process with no secrets, whose confined forks run the notebooks."""
