"""The steps of a mutation gate, from choosing what to test to the gate's record."""
