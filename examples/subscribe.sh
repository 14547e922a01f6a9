#!/bin/sh
# Prints falls, and sensors that are offline or blind. Arguments go to mosquitto_sub: -h HOST ...
mosquitto_sub -q 1 -v -t 'radarhar/+/fall' -t 'radarhar/+/availability' -t 'radarhar/+/problem' "$@" |
    while read -r topic payload; do
        name=${topic#radarhar/}
        case "${topic##*/} $payload" in
        "fall ON") echo "${name%/*}: FALL" ;;
        "availability offline") echo "${name%/*}: offline" ;;
        "problem ON") echo "${name%/*}: cannot see" ;;
        esac
    done
