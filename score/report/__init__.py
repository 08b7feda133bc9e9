"""A leaderboard and its evidence, as one page that works offline. docs/report.md describes it."""
