"""What holds across a course's assignments: slip days, accommodations and final grades."""
