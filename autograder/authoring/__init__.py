"""Starting, building and validating assignments."""
