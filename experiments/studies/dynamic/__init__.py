"""Updates, refresh, non-membership and aggregation: the part that `compare` and `set-operations` share."""
