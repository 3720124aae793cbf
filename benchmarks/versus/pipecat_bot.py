# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "pipecat-ai[local,openai,silero,whisper]==1.15.0",
#   "ctranslate2==4.9.5",
#   "faster-whisper==1.2.1",
#   "httpx==0.29.0",
#   "onnxruntime==1.32.0",
#   "openai==3.77.0",
#   "pyaudio==0.2.14",
#   "sdnotify==0.3.2",
# ]
# ///
"""The Pipecat side: its usual pipeline, with default turn-taking, interruptions and tool calls.

    uv run benchmarks/versus/pipecat_bot.py WHISPER_FOLDER

OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL name the model server.
"""

import asyncio
import os
import sys

import httpx
import sdnotify
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transcriptions.language import Language
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.workers.runner import WorkerRunner


class EspeakService(TTSService):
    """Pipecat has no service for espeak-ng, which is voiced's default voice."""

    def __init__(self):
        settings = TTSSettings(model=None, voice="cmn-latn-pinyin", language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)

    async def run_tts(self, text, context_id):
        wav = self._render(text)
        async for frame in self._stream_audio_frames_from_iterator(wav, strip_wav_header=True, context_id=context_id):
            yield frame

    async def _render(self, text):
        command = ["espeak-ng", "-v", self._settings.voice, "--stdout"]
        pipe = asyncio.subprocess.PIPE
        espeak = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        wav, _ = await espeak.communicate(text.encode())
        yield wav


async def fetch_page(params: FunctionCallParams, url: str):
    """Read a web page.

    Args:
        url: The page's address.
    """
    response = await params.app_resources.get(url)
    await params.result_callback(response.text)


def build_pipeline(whisper_folder):
    transport = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True))
    hearing = WhisperSTTService(
        compute_type="int8", settings=WhisperSTTService.Settings(model=whisper_folder, language=Language.ZH)
    )
    model = OpenAILLMService(
        base_url=os.environ["OPENAI_BASE_URL"],
        api_key=os.environ["OPENAI_API_KEY"],
        settings=OpenAILLMService.Settings(model=os.environ["OPENAI_MODEL"]),
    )
    user, assistant = LLMContextAggregatorPair(
        LLMContext(tools=[fetch_page]), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    return Pipeline([transport.input(), hearing, user, model, EspeakService(), transport.output(), assistant])


async def main(whisper_folder):
    # The default level prints the whole context with each request, which would slow the loop.
    logger.remove()
    logger.add(sys.stderr, level="INFO")
    async with httpx.AsyncClient() as client:
        worker = PipelineWorker(build_pipeline(whisper_folder), app_resources=client)

        @worker.event_handler("on_pipeline_started")
        async def announce(worker, frame):
            sdnotify.SystemdNotifier().notify("READY=1")

        runner = WorkerRunner()
        await runner.add_workers(worker)
        await runner.run()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
