"""Who is who: rosters, and the rules that say which person a file or a typed name stands for."""
