"""The tool loop: ask the model, run what it calls for, and go round until it answers."""

from typing import Any

from voiced.agent.completion import Completion
from voiced.agent.history import Exchange, History, Round, tokens
from voiced.agent.model import Model
from voiced.agent.model_errors import ModelError, TooLongError
from voiced.agent.rounds import AgentRuntime, Rounds
from voiced.agent.turn import Turn
from voiced.tools.toolbox import ArgumentsError

_SUM_UP = "\nThe lookup budget is spent. Call no more tools: sum up what you have, and say what is missing."
_BRIEFING_CUT = "The model got only a part of what the MCP servers say of their tools. Raise llm.context_tokens."
_REPLY_TOKENS = 400
_LEAST_ROOM = 300


class ToolLoop:
    def __init__(self, runtime: AgentRuntime, model: Model, prompt: str, history: History) -> None:
        self._runtime = runtime
        self._model = model
        self._prompt = prompt
        self._history = history

    async def run(self, turn: Turn, exchange: Exchange) -> Completion:
        rounds = Rounds(self._runtime, turn)
        malformed_rounds = 0
        while True:
            # Malformed arguments go back to the model once.
            is_spent = rounds.spent or malformed_rounds > 1
            reply = await self._ask(turn, exchange, is_spent=is_spent)
            calls = reply.calls
            if thought := (reply.thought + (reply.text if calls else "")).strip():
                turn.permits.trace.record("thought", text=thought)
            if calls := calls if calls and not is_spent else rounds.take_deferred():
                exchange.rounds.append(Round(reply.text, calls, reply.reasoning_content))
                await rounds.run(calls)
                malformed_rounds += any(isinstance(call.error, ArgumentsError) for call in calls)
                continue
            if not reply.text.strip():
                if not reply.calls:
                    raise ModelError("The model's answer was empty. Check llm.model.")
                # Ollama ignores tool_choice.
                turn.output.write(self._runtime.config.locale.lines.out_of_budget)
            return reply

    async def _ask(self, turn: Turn, exchange: Exchange, *, is_spent: bool) -> Completion:
        schemas = self._runtime.toolbox.schemas(turn.permits)
        # Servers refuse an empty list of tools.
        request: dict[str, Any] = {"tools": schemas, **({"tool_choice": "none"} if is_spent else {})} if schemas else {}
        system = {"role": "system", "content": self._prompt + (_SUM_UP if is_spent else "")}
        context = self._runtime.config.llm.context_tokens
        room = context - tokens([system, schemas]) - _REPLY_TOKENS
        if briefing := "\n".join(self._runtime.toolbox.briefings(turn.permits)):
            # It may take half of the room. The other half is for the conversation and the results.
            fitting = briefing[: max(room, 0) // 2 * len(briefing) // max(tokens(briefing), 1)]
            if fitting != briefing and _BRIEFING_CUT not in turn.advice:
                turn.advice.append(_BRIEFING_CUT)
            system["content"] += f"\n{fitting}"
            room -= tokens(fitting)
        if room < max(_LEAST_ROOM, tokens(exchange.question)):
            raise ModelError(
                f"The tools and the question do not fit in {context} tokens. "
                "Raise llm.context_tokens, or allow fewer tools."
            )
        while True:
            messages = [system, *self._history.messages(exchange, round(room * self._model.fill))]
            try:
                return await self._model.ask(turn.permits.trace, request, messages, turn.output)
            except TooLongError:
                if not self._model.fill_less():
                    raise
