"""The untrusted side: a fork server with no secrets, whose confined forks run the notebooks."""
