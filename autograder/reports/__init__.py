"""The pages that students and lecturers read."""
