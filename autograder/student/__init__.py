"""What runs on a student's own computer. It ships in the handout."""
