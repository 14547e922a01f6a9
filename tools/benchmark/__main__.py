from radarhar.cli.group import Commands

main = Commands(
    "tools.benchmark",
    needs="train",
    help="Measure speed and memory. docs/performance.md has the current figures.",
    commands={
        "doppler": "The CW path: each stage, and the whole.",
        "points": "The point-cloud path: each stage, and the whole.",
        "lengths": "Short and long inputs, through the command, the API and the service.",
        "peers": "CPU a decision, beside the usual way to deploy each network.",
        "latency": "The live service: impact to alarm, start-up, memory and load.",
        "page": "The live service with its page open.",
        "soak": "Weeks of signal through the service: memory, files, disk and clocks.",
        "watch": "An alarm among 1,000 sensors.",
        "training": "The simulator's speed, and whether the optimiser waits for its batches.",
    },
)

if __name__ == "__main__":
    main(prog_name="python -m tools.benchmark")
