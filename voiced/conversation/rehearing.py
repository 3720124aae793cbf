"""Has a server transcribe a request again, better than a small device can. Only speech that was for voiced goes."""

import logging

from pydantic import BaseModel, ValidationError

from voiced.audio.samples import to_wav
from voiced.audit.trace import Trace
from voiced.config import Config
from voiced.errors import FetchError
from voiced.gateway.own_servers import OwnServer
from voiced.turns.routing import Router

_MAX_CHARS = 1000

logger = logging.getLogger(__name__)


class _Transcript(BaseModel):
    text: str


class Rehearing:
    def __init__(self, config: Config, server: OwnServer) -> None:
        self._server = server
        self._router = Router.of(config)
        self._form = {"model": config.stt.server_model, "language": config.language, "response_format": "json"}

    async def request_in(self, pcm: bytes, trace: Trace) -> str | None:
        """None leaves the device's own transcript standing."""
        try:
            return self._router.route(await self.transcript(pcm, trace), is_open=True).request
        except FetchError as error:
            logger.warning("%s The device's own transcript stands in.", error)
            return None

    async def transcript(self, pcm: bytes, trace: Trace) -> str:
        files = {"file": ("request.wav", to_wav(pcm), "audio/wav")}
        try:
            return _Transcript.model_validate_json(
                await self._server.post(trace, data=self._form, files=files)
            ).text.strip()[:_MAX_CHARS]
        except (FetchError, ValidationError) as error:
            cause = error if isinstance(error, FetchError) else "The server sent no transcript."
            raise FetchError(f"{cause} Check stt.base_url and stt.server_model.") from error
