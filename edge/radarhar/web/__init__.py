"""What the sensor's page and `watch`'s page share: where to listen, whom to let in, and the server.

`static` holds both pages, as they are sent. Only `guard` and `server` import aiohttp.
"""
