tool: parity
reference: python
scenarios: parity/scenarios
ports:
  python:
    path: ports/python
    driver: [python3, -B, driver.py]
    env: {PYTHONPATH: src}
  go:
    path: ports/go
    build: [[go, build, -o, bin/driver, ./driver]]
    driver: [bin/driver]
  typescript:
    path: ports/typescript
    setup: [[npm, ci, --no-audit, --no-fund]]
    # A mutant need not type-check, and `mutagate challenge` builds mutants.
    build: [[node_modules/.bin/tsc, --noCheck]]
    driver: [node, driver.mjs]
  csharp:
    path: ports/csharp
    # The source is a folder with no packages in it, so no feed is asked.
    build: [[dotnet, build, driver, --source, driver, --output, driver/bin/out, --disable-build-servers]]
    driver: [dotnet, driver/bin/out/Driver.dll]
    env: {DOTNET_CLI_TELEMETRY_OPTOUT: "1", DOTNET_NOLOGO: "1", DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1"}
