"""A connection to the broker that keeps trying, and says in plain words why it is down.

Only dialling has a thread; all else happens in `poll`. Each attempt has a new paho client, because
an old one would send its backlog of stale state after the fresh state.
"""

import contextlib
import queue
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from radarhar.errors import RadarharError, SettingsError
from radarhar.service.config import Config
from radarhar.service.secrets import read_secret

KEEPALIVE_S = 15
RETRY_S = 1.0
PACKETS_PER_POLL = 100  # a flood of messages must not starve the radar
CREDENTIAL = "mqtt-password"
_BAD_LOGIN = ("Bad user name or password", "Not authorized")


class BrokerError(RadarharError):
    """The broker cannot be reached, or has refused us."""


def read_password(config: Config) -> bytes | None:
    return (
        read_secret(config.password_file, "password_file", CREDENTIAL) if config.username else None
    )


def tls_context(config: Config) -> ssl.SSLContext:
    """It always verifies the broker's certificate and name."""
    files = f"ca_file {config.ca_file}"
    try:
        context = ssl.create_default_context(cafile=config.ca_file)
        if config.cert_file:
            files = f"cert_file {config.cert_file} with key_file {config.key_file or '(not set)'}"
            context.load_cert_chain(config.cert_file, config.key_file, password="")
    except ssl.SSLError:
        raise SettingsError(f"{files}: not PEM, encrypted, or not a matching pair") from None
    except OSError as error:
        raise SettingsError(f"{files}: {error.strerror}") from None
    return context


class Link:
    def __init__(self, config: Config, *, client_id: str = "", will: str | None = None) -> None:
        """The broker publishes `offline` on the topic `will` if we vanish."""
        self.address = config.address
        self.client: Client | None = None  # while logged in; each login has a new one
        self.problem: str | None = None
        self._username, self._password = config.username, read_password(config)
        self._tls = tls_context(config) if self.address.tls else None
        self._client_id, self._will = client_id, will
        self._dialled = queue.SimpleQueue[Client | OSError]()
        self._open: Client | None = None
        self._dial_at_s: float | None = 0.0
        self._refusal: str | None = None
        self._messages: list[MQTTMessage] = []
        self.poll()

    def poll(self, wait_s: float = 0.0) -> list[MQTTMessage]:
        """Send, receive and reconnect. Returns what has arrived."""
        if self._dial_at_s is not None and time.monotonic() >= self._dial_at_s:
            self._dial_at_s = None
            threading.Thread(target=self._dial, name="dial", daemon=True).start()
        if not self._open:
            with contextlib.suppress(queue.Empty):
                self._answer(self._dialled.get(timeout=wait_s))
        if self._open and not self._exchange(self._open, wait_s):
            self._hang_up(self._refusal or self._why_closed())
        messages, self._messages = self._messages, []
        return messages

    def wait(self, done: Callable[[], object], timeout_s: float) -> list[MQTTMessage]:
        """Poll until `done`. For short-lived commands: it raises at the first failure."""
        messages, deadline_s = [], time.monotonic() + timeout_s
        while not done():
            messages += self.poll(0.05)
            if not done() and (self.problem or time.monotonic() > deadline_s):
                raise BrokerError(self.problem or f"the broker {self.address} does not answer")
        return messages

    def connect(self, timeout_s: float = 10.0) -> Client:
        self.wait(lambda: self.client, timeout_s)
        assert self.client
        return self.client

    def close(self) -> None:
        """A clean goodbye, after which the broker drops the will."""
        if self.client:
            self.client.disconnect()
        self._hang_up(None)

    def _dial(self) -> None:
        client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.max_inflight_messages = 0  # or an alarm could queue behind a backlog
        client.on_connect = self._on_connect
        client.on_message = lambda _client, _data, message: self._messages.append(message)
        if self._username:
            client.username_pw_set(self._username, self._password)  # type: ignore[arg-type]
        if self._tls:
            client.tls_set_context(self._tls)
        if self._will:
            client.will_set(self._will, "offline", qos=1, retain=True)
        try:
            client.connect(self.address.host, self.address.port, KEEPALIVE_S)
            if isinstance(line := client.socket(), socket.socket):
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._dialled.put(client)
        except OSError as error:
            self._dialled.put(error)

    def _answer(self, result: Client | OSError) -> None:
        if isinstance(result, Client):
            self._open = result
        else:
            cause = _explain(result, tls=self.address.tls)
            self._hang_up(f"cannot reach the broker {self.address}: {cause}")

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if not reason.is_failure:
            self.client, self.problem = client, None
            return
        self._refusal = f"the broker {self.address} refused the connection: {reason}"
        if str(reason) in _BAD_LOGIN:
            who = f"of {self._username!r}" if self._username else "without a user name"
            self._refusal = (
                f"the broker {self.address} refused the login {who}: "
                "check username and password_file"
            )

    def _exchange(self, client: Client, wait_s: float) -> bool:
        """Whether the connection still stands."""
        try:
            for _ in range(PACKETS_PER_POLL):
                if not (line := client.socket()):
                    return False
                decrypted = isinstance(line, ssl.SSLSocket) and line.pending()
                if not decrypted and not select.select([line], [], [], wait_s)[0]:
                    break
                wait_s = 0.0
                if client.loop_read():
                    return False
            return not ((client.want_write() and client.loop_write()) or client.loop_misc())
        except Exception:  # paho raises all kinds on bytes that are not MQTT
            return False

    def _why_closed(self) -> str:
        if self.client:
            return f"lost the connection to the broker {self.address}"
        advice = "does it want a client certificate (cert_file)?"
        if not self._tls:
            advice = "is this its MQTT port, and does it want TLS (mqtts://)?"
        return f"the broker {self.address} hung up before the login: {advice}"

    def _hang_up(self, problem: str | None) -> None:
        if self._open and (line := self._open.socket()):
            line.close()
        self._open = self.client = self._refusal = None
        self.problem, self._dial_at_s = problem, time.monotonic() + RETRY_S


def _explain(error: OSError, *, tls: bool) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message}). "
                "Check ca_file, the host name and this computer's clock"
            )
        case ssl.SSLError() | ConnectionResetError() | BrokenPipeError() if tls:
            return (
                f"TLS failed ({getattr(error, 'reason', error.strerror)}). "
                "Is this its TLS port, and does it want a client certificate (cert_file)?"
            )
        case socket.gaierror():
            return "its host name is not known"
        case ConnectionRefusedError():
            return "connection refused. Is it running?"
        case _:
            return str(error.strerror or error)
