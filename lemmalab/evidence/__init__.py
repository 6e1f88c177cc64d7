"""Ways to judge a claim. Nothing here knows a particular one."""
