"""Reading a JavaScript project as its authors set it up, and adding StrykerJS to it."""
