"""StrykerJS, and what Stryker.NET has in common with it."""
