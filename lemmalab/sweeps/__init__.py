"""Grids of long runs: the specification, its cells on disk, and the tables, fits and plots made from them."""
