"""From what a command found to the terminal and the report."""
