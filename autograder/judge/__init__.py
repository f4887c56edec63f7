"""The trusted side: runs the tests and gives the marks. Start reading at `Judge.grade`."""
