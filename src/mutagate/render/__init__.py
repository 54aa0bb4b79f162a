"""Run records in each output format. A renderer takes a record and its sources, and gives text."""
