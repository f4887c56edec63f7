"""Takes a class from its submissions to its gradebook, on this machine or on a cluster."""
