"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warn"  # it works, but not as well as it could
    FAULT = "FAIL"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    topic: str
    text: str
    advice: str = ""


def ok(topic: str, text: str) -> Finding:
    return Finding(Verdict.OK, topic, text)


def warning(topic: str, text: str, advice: str) -> Finding:
    return Finding(Verdict.WARNING, topic, text, advice)


def fault(topic: str, text: str, advice: str) -> Finding:
    return Finding(Verdict.FAULT, topic, text, advice)
