"""Certificates, a broker that wants them, and a link that can be cut."""

import contextlib
import socket
import socketserver
import subprocess
import threading

PASSWORD = "correct horse"


def certificate(folder, name, signer=None):
    """Writes NAME.crt and NAME.key. With no signer it is an authority."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
    if signer:
        command += ["-CA", f"{signer}.crt", "-CAkey", f"{signer}.key"]
        extensions = ["basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1"]
    else:
        extensions = ["keyUsage=critical,keyCertSign"]
    command += [word for extension in extensions for word in ("-addext", extension)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def guard(folder, *, tls):
    """Mosquitto's settings for a login, and TLS with client certificates; and keys that pass."""
    (folder / "password").write_text(PASSWORD + "\n")
    (folder / "users").write_text(f"sensor:{PASSWORD}\n")
    subprocess.run(["mosquitto_passwd", "-U", folder / "users"], check=True, capture_output=True)
    settings = ["allow_anonymous false", f"password_file {folder}/users"]
    keys = {"username": "sensor", "password_file": folder / "password"}
    if tls:
        certificate(folder, "ca")
        certificate(folder, "broker", "ca")
        certificate(folder, "sensor", "ca")
        settings += [f"cafile {folder}/ca.crt", "require_certificate true"]
        settings += [f"certfile {folder}/broker.crt", f"keyfile {folder}/broker.key"]
        keys |= {"ca_file": folder / "ca.crt"}
        keys |= {"cert_file": folder / "sensor.crt", "key_file": folder / "sensor.key"}
    return settings, keys


def as_flags(keys):
    return [word for key, value in keys.items() for word in (f"--{key.replace('_', '-')}", value)]


class Cable(socketserver.ThreadingTCPServer):
    """Carries connections to a port on loopback. While `cut`, bytes vanish and nobody is told."""

    daemon_threads = True

    def __init__(self, far_port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.cut = self.server_address[1], False
        self._far_port, self._ends = far_port, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def mend(self):
        """Connections that lost bytes are reset."""
        if self.cut:
            ends, self._ends = self._ends, []
            _reset(*ends)
            self.cut = False

    def finish_request(self, near, _address):
        with contextlib.suppress(OSError), socket.socket() as far:
            far.connect(("127.0.0.1", self._far_port))
            self._ends += [near, far]
            threading.Thread(target=self._carry, args=[far, near], daemon=True).start()
            self._carry(near, far)

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65_536):
                if not self.cut:
                    sink.sendall(data)
        _reset(source, sink)


def _reset(*ends):
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
