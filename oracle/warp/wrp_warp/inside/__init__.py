"""What runs in the process of one mode. Only this imports Warp, and the program."""
