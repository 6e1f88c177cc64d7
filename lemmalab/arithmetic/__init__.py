"""Numbers other than floats, on which a claim's own function runs unchanged: balls, and symbols."""
