"""One module per system. Each picks out, from the entries of a folder, those that the system named."""
