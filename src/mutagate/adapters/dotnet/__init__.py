"""Stryker.NET, with MSBuild to say what the projects hold."""
