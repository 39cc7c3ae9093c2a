"""Search by meaning. Only a collection that has it switched on loads the libraries of the `semantic` extra."""
