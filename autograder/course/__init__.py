"""What an author writes: an assignment's settings, its source notebook and its variants."""
