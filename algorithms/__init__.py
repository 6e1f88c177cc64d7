"""The learners, written plainly. This folder installs as `lemmalab.algorithms` and imports nothing of the harness."""
