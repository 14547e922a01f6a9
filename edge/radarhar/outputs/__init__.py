"""Where the pipeline's events go: text, plots, MQTT."""
