"""A model file: a TFLite flatbuffer, then a zip archive with `radarhar.json` that describes it.

LiteRT ignores what follows the flatbuffer, so any TFLite tool opens the file as it is.
"""

import io
import os
import zipfile
import zlib
from pathlib import Path

import msgspec

from radarhar.errors import ModelError
from radarhar.files import replace_file

FORMAT_VERSION = 1
MAX_BYTES = 50_000_000
_MEMBER = "radarhar.json"
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
)


class ModelInfo(msgspec.Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    sensor: str
    labels: list[str]
    front_end: dict[str, float]
    look_ahead_bins: int
    learned_from: dict[str, list[str]] = {}  # dataset name: its people, or files where unnamed
    graph_bytes: int = 0
    graph_crc: int = 0


def write_model(path: Path, graph: bytes, info: ModelInfo) -> None:
    info = msgspec.structs.replace(info, graph_bytes=len(graph), graph_crc=zlib.crc32(graph))
    content = io.BytesIO(graph)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(zipfile.ZipInfo(_MEMBER), msgspec.json.encode(info), zipfile.ZIP_DEFLATED)
    replace_file(path, content.getvalue())


def read_model(path: Path) -> tuple[bytes, ModelInfo]:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise ModelError(f"{path}: over {MAX_BYTES // 10**6} MB, too large for a model")
            content = file.read(MAX_BYTES)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(_MEMBER) as member:
            fields = msgspec.json.decode(member.read(MAX_BYTES), type=dict)
        known = fields.get("version") == FORMAT_VERSION
        info = msgspec.convert(fields, ModelInfo) if known else None
    except _ZIP_ERRORS:
        raise ModelError(f"{path}: cut short, or not a model from radarhar-train") from None
    if not info:
        raise ModelError(f"{path}: model format {fields.get('version')} needs a newer radarhar")
    graph = content[: info.graph_bytes]
    if zlib.crc32(graph) != info.graph_crc:
        raise ModelError(f"{path}: the model is damaged: its checksum is wrong")
    return graph, info
