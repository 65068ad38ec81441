"""Gestures in words, for a person who wants to repeat them."""

from collections.abc import Sequence

from jslinks.model.record import Step


def describe_steps(steps: Sequence[Step]) -> str:
    """`hover "Products", then click "More" 25 times`. A selector stands only for a control with no label."""
    return ", then ".join(map(_describe, steps)) if steps else ""


def _describe(step: Step) -> str:
    words = (
        step["do"],
        f'"{step["text"]}"' if step["text"] else step["on"],
        f'with "{step["value"]}"' if "value" in step else "",
        f"{step['times']} times" if step.get("times", 1) != 1 else "",
    )
    return " ".join(filter(None, words))
