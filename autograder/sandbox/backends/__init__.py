"""Three ways to confine a process, behind one interface."""
