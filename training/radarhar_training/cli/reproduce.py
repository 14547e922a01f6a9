from radarhar.cli.group import Commands

command = Commands(
    __name__,
    needs="train",
    help="Repeat a paper's experiments, and write an HTML report.",
    commands={
        "cw": "The CW radar and Bi-GRU paper, simulated or on your datasets.",
        "points": "The point cloud and Bi-LSTM paper.",
    },
    modules={
        "cw": "radarhar_training.doppler.paper.command",
        "points": "radarhar_training.points.reproduce_command",
    },
)
