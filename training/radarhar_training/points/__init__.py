"""Teaching the point-cloud model, and repeating its paper."""
