from radarhar.cli.group import Commands

main = Commands(
    "tools.benchmark",
    needs="train",
    help="Measure speed and memory. docs/performance.md has the current figures.",
    commands={"doppler": "The CW path: each stage, the whole, and files."},
)

if __name__ == "__main__":
    main(prog_name="python -m tools.benchmark")
