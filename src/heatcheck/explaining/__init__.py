"""`heatcheck explain`: heatmaps of one model on a user's images, and which method to trust."""
