"""A self-contained HTML report: headings, text, tables and figures, in the order added."""

import base64
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure


class Report:
    """All text is escaped, so names from a user's dataset stay text."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._blocks.append({"heading": text})

    def text(self, text: str) -> None:
        self._blocks.append({"text": text})

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self._blocks.append({"header": header, "rows": list(rows)})

    def figure(self, figure: Figure, caption: str) -> None:
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        self._blocks.append(
            {"png": base64.b64encode(picture.getvalue()).decode(), "caption": caption}
        )

    def save(self, path: Path) -> None:
        templates = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
        page = templates.get_template("page.html").render(title=self._title, blocks=self._blocks)
        path.write_text(page, encoding="utf-8")


def new_figure(width: float = 10, height: float = 3.5) -> Figure:
    return Figure((width, height), layout="constrained")
