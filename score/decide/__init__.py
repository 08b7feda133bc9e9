"""Runs held against each other, or against limits."""
