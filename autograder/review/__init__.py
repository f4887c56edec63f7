"""The web page on which TAs mark written answers and settle grades."""
