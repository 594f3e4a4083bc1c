"""A language model as a bot, through any OpenAI-compatible endpoint. It needs `pip install openai`.

  export OPENAI_BASE_URL=http://127.0.0.1:8000/v1 OPENAI_API_KEY=unused
  python -m training.tournament --games 100 --concurrency 16 --retries 2 --fallback random --records \\
      "llm=examples/language_model.py(model=HuggingFaceTB/SmolLM2-135M-Instruct)" heuristic

Whatever else stands in the brackets, such as `temperature=0.7` or `max_tokens=300`, is sent with each
request. Nothing else is, since models differ in what they accept.
"""

import asyncio
from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion

import uno_env

RETRIES = 8
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8
UNFINISHED = ("length", "content_filter")

# It reads the two variables above, and waits longer each time that it is rate-limited.
client = AsyncOpenAI(max_retries=RETRIES, timeout=None)


async def choose(table: uno_env.Table, model: str, timeout: float = 300, **settings: Any) -> str | None:
    """`timeout` is the seconds that an answer may take, with every try that the endpoint makes necessary.

    When it is asked again, the prompt also says why its last answer was refused.
    """
    try:
        async with asyncio.timeout(timeout):
            reply = await completion(table, model, settings)
    except TimeoutError:
        raise TimeoutError(f"{model} gave no answer in {timeout} seconds; timeout= allows more") from None
    choice = reply.choices[0]
    text = (choice.message.content or "").strip()
    table.note(reply=text)
    if choice.finish_reason in UNFINISHED:  # what it has said so far is not its verdict
        table.note(unfinished=1, finish_reason=choice.finish_reason)
        return None
    return table.find_move(text)


async def completion(table: uno_env.Table, model: str, settings: dict[str, Any]) -> ChatCompletion:
    """The client tries again after a bad status. Some gateways put a provider's error under status 200."""
    for attempt in range(RETRIES + 1):
        reply = await client.chat.completions.create(
            model=model, messages=[{"role": "user", "content": table.prompt()}], extra_body=settings
        )
        table.note(requests=1)
        if usage := getattr(reply, "usage", None):
            table.note(prompt_tokens=usage.prompt_tokens or 0, completion_tokens=usage.completion_tokens or 0)
        if (error := error_in(reply)) is None:
            return reply
        table.note(errors=1, error=error)
        if attempt < RETRIES:
            await asyncio.sleep(min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE))
    raise ConnectionError(f"{model} failed {RETRIES + 1} times, and the endpoint last said: {error}")


def error_in(reply: Any) -> str | None:
    """The provider's own words, if the reply holds no message. The client checks no reply's form."""
    if not getattr(reply, "choices", None):
        return str(getattr(reply, "error", None) or reply)
    choice = reply.choices[0]
    if choice.message is None or choice.finish_reason == "error":
        return str(getattr(choice, "error", None) or choice)
    return None
