"""Reading a Python project as its authors set it up: its layout, and what its tests need installed."""
