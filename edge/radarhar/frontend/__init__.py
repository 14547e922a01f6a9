"""Front ends: radar data in, one row of features per bin out. Training uses the same code."""
