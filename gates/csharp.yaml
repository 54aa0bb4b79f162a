# Needs Stryker.NET: run `dotnet tool restore` in ports/csharp once.
tool: stryker-net
path: ports/csharp
exclude: [driver]
