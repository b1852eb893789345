"""The figures that a team is run by: totals, spot checks and deadlines."""
