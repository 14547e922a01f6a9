"""`radarhar`. Each module named below is one command."""

from radarhar.cli.group import Commands

main = Commands(
    __name__,
    needs="demo,plot",
    help="An activity and fall sensor: radar in, MQTT out.",
    commands={
        "demo": "See the whole chain work on a simulated person.",
        "run": "Read a radar and publish to MQTT: the service.",
        "classify": "Label the activities and falls in recordings.",
        "emulate": "Play a recording as a board, on a pseudo-terminal.",
        "record": "Record labelled activities into a dataset folder.",
        "watch": "Follow every sensor on a broker.",
        "erase": "Erase the history that is kept.",
        "doctor": "Check the radar, the model and the broker.",
        "remove": "Remove a sensor from Home Assistant and the broker.",
    },
)
