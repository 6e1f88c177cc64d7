"""What a claim, a reading and a result are. Nothing here knows of MDPs or of any paper."""
