"""What runs beside the student's code. Nothing here is trusted once that code has started."""
