"""The fork server and the walls that it puts round each worker. Linux only."""
