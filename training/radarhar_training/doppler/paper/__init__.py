"""The CW paper's experiments: people held out in turn, rival networks, sweeps and figures."""
