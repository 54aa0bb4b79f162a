tool: parity
reference: a
scenarios: scenarios
ports:
  a: {path: port, driver: [python3, driver.py], optional: false}
