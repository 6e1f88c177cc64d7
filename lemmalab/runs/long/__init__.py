"""Runs too long for a trace. They keep running totals at log-spaced checkpoints, in memory that is flat in the horizon.

Each learner has a plain engine, which calls the class under test, and a compiled one, which stands in for it only while
the two agree.
"""
