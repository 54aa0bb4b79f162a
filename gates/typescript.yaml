edition: 3
tool: strykerjs
path: ports/typescript
mutate: ["src/**/*.ts"]
setup: [[npm, ci, --no-audit, --no-fund]]
