"""StrykerJS and Stryker.NET."""
