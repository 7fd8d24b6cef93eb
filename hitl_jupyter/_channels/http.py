"""HTTP for services that do not use Feishu's envelope."""

from typing import Any

from .._core.model import Json
from .feishu.web import Web, loads


class Http(Web):
    """It inherits the care with proxies, and with addresses that hold a secret."""

    def post(self, url: str, **request: Any) -> tuple[int, dict[str, Json]]:
        """The status and the JSON body, whatever they say. `request` goes to httpx."""
        response = self._exchange("POST", url, request)
        return response.status_code, loads(response.content)
