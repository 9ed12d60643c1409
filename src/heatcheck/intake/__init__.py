"""The commands that start from a user's own data: `heatcheck new` and `heatcheck audit`."""
