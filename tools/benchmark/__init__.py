"""Speed and memory. Run `python -m tools.benchmark --help` in the checkout."""
