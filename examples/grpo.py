"""Fine-tunes a language model on puzzles with TRL's GRPO, and scores it before and after.

pip install trl
python examples/grpo.py --model HuggingFaceTB/SmolLM2-135M-Instruct --game classic --steps 200
"""

import argparse
from typing import Any

import torch
from datasets import Dataset
from transformers import pipeline
from trl import GRPOConfig, GRPOTrainer

from training import puzzles
from uno_env import Table

OPENING, LONGEST_REPLY = "Move:", 8
"""A small model seldom gets to a move by itself, so its reply is begun for it. The length is in tokens."""


def as_chat(prompt: str, tokenizer: Any) -> str:
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": OPENING}]
    return str(tokenizer.apply_chat_template(messages, tokenize=False, continue_final_message=True))


def reward(completions: list[str], **columns: Any) -> list[float]:
    return puzzles.reward([OPENING + text for text in completions], **columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--game", help="default: classic")
    parser.add_argument("--puzzles", help="a set of your own")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--out", default="results/grpo")
    arguments = parser.parse_args()
    writer: Any = pipeline("text-generation", arguments.model, dtype=torch.float32)

    def model(table: Table) -> str | None:
        chat = as_chat(table.prompt(), writer.tokenizer)
        (reply,) = writer(chat, max_new_tokens=LONGEST_REPLY, do_sample=False, return_full_text=False)
        table.note(reply=reply["generated_text"])
        return table.find_move(OPENING + reply["generated_text"])

    def report(when: str) -> None:
        writer.model.eval()
        score = puzzles.score(model, arguments.game, puzzles=arguments.puzzles, out=f"{arguments.out}/{when}")
        print(f"{when}: {score} points lost for each decision, and {score.illegal_rate:.0%} illegal")

    rows = puzzles.rows(arguments.game, puzzles=arguments.puzzles)
    config = GRPOConfig(
        f"{arguments.out}/model",
        max_steps=arguments.steps,
        learning_rate=1e-5,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=LONGEST_REPLY,
        bf16=torch.cuda.is_available(),
        gradient_checkpointing=False,
        logging_steps=1,
        report_to="none",
    )
    prompts = Dataset.from_list([row | {"prompt": as_chat(row["prompt"], writer.tokenizer)} for row in rows])
    report("before")
    GRPOTrainer(writer.model, reward, config, prompts, processing_class=writer.tokenizer).train()
    report("after")


if __name__ == "__main__":
    main()
