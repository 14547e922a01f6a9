"""The flags of commands that load the service's config. Each is also a key of that file."""

import click

from radarhar.cli.options import FILE, together

config_option = click.option("--config", type=FILE, help="A TOML file of these settings.")
http_options = together(
    click.option("--http", metavar="[HOST:]PORT", help="Serve the page, by default on loopback."),
    click.option("--http-password-file", type=FILE, help="Its password. Any other HOST needs one."),
)
connection_options = together(
    click.option("--broker", help="mqtt://HOST:PORT, or mqtts:// for TLS.  [default: localhost]"),
    click.option("--username", help="The broker's user name."),
    click.option("--password-file", type=FILE, help="A file that holds the password."),
    click.option("--ca-file", type=FILE, help="Trust this authority, in place of the system's."),
    click.option("--cert-file", type=FILE, help="A client certificate."),
    click.option("--key-file", type=FILE, help="The client certificate's key."),
)
broker_options = together(
    click.option("--name", help="The sensor's name in topics.  [default: the host name]"),
    connection_options,
    click.option("--discovery-prefix", help="Home Assistant's.  [default: homeassistant]"),
)
