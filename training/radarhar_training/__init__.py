"""Builds, quantizes and scores the models. It imports the front ends from `radarhar`."""
