"""One JSON record of a run, and its views. Nothing here knows of MDPs or of any paper."""
