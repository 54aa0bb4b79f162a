"""Recording the calls that the tests make into the port, and making other calls. search/ decides which."""
