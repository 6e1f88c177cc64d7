"""The claims, one folder for each paper. This folder installs as `lemmalab.verify` and never imports a learner."""
