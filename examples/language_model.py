"""A language model as a bot, through any OpenAI-compatible endpoint. It needs `pip install openai`.

  export OPENAI_BASE_URL=http://127.0.0.1:8000/v1 OPENAI_API_KEY=unused
  python -m training.tournament --games 100 --concurrency 16 --retries 2 --fallback random --records \\
      "llm=examples/language_model.py(model=HuggingFaceTB/SmolLM2-135M-Instruct)" heuristic
"""

from openai import AsyncOpenAI

import uno_env

# It reads the two variables above, and waits longer each time that it is rate-limited.
client = AsyncOpenAI(max_retries=8)


async def choose(table: uno_env.Table, model: str, temperature: float = 0.7, max_tokens: int = 300) -> str:
    """When it is asked again, the prompt also says why its last answer was refused."""
    reply = await client.chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": table.prompt()}],
        temperature=temperature,
        max_tokens=max_tokens,
        seed=table.rng.getrandbits(31),
    )
    text = (reply.choices[0].message.content or "").strip()
    table.note(reply=text, requests=1)
    if reply.usage:
        table.note(prompt_tokens=reply.usage.prompt_tokens, completion_tokens=reply.usage.completion_tokens)
    # A model that weighs several moves aloud gives its verdict last.
    return table.find_move(text) or table.find_move(text.rpartition("\n")[2]) or text
