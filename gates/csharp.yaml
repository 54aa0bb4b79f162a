# Needs Stryker.NET: run `dotnet tool restore` in ports/csharp once.
edition: 3
tool: stryker-net
path: ports/csharp
exclude: [driver]
