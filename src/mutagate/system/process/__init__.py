"""Starting, reading and stopping processes. No other package does."""
