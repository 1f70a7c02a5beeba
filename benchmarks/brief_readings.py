"""Whether a model's readings of a brief can be required: twelve model-written briefs that the grammar leaves.

python -m benchmarks.brief_readings [--model M]
"""

import argparse
import asyncio
from collections import Counter

from redraft.brief.request.model_rules import rule_of
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.runs.session import Session, models_from, opened_models

# Each with the rules that it gives. None at all is right where the number is subject matter.
BRIEFS = {
    "Beschreibe das Depot in höchstens zwei Sätzen.": {"sentences=..2"},
    "Explique aux clients que le mot de passe doit avoir au moins 24 caractères.": set(),
    "Escribe un aviso de entre 80 y 120 palabras.": {"words=80..120"},
    "Write three taglines for the depot, with fewer than 9 words.": set(),
    "Résume le projet en trois puces, chacune de 12 mots maximum.": {
        "bullets=3",
        "words=..12 in each bullet",
    },
    "Schreibe einen Blogbeitrag: mein Kind kennt erst 50 Wörter.": set(),
    "Describe the depot. My editor wants 90 words at the very most.": {"words=..90"},
    "Confronta autobus e tram in una tabella.": {"table"},
    "Опиши новое депо, не менее пяти предложений.": {"sentences=5.."},
    "Write a report on the depot. The first paragraph must be under 50 words.": set(),
    "用不超过200字介绍新车站。": {"characters=..200"},
    "Napisz ogłoszenie o zajezdni, około 100 słów.": {"words=85..115"},
}


def read_once(run: Run) -> Step | None:
    return Step("read") if run.progress.readings is None and not run.stop_reason else None


async def measure(name: str) -> None:
    models, outcomes = models_from({"model": name}), Counter[str]()
    async with opened_models(models):
        for brief, right in BRIEFS.items():
            session = Session.new(brief, {"model": models["critic"], "seed": 1})
            run = await session.finish(shared=True, plan=read_once)
            rules = {str(rule_of(reading)) for reading in run.progress.readings or ()}
            outcome = "right" if rules == right else "a wrong rule" if rules - right else "a rule missed"
            outcomes[outcome] += 1
            print(outcome, brief, sorted(rules), " ".join(run.calls[-1].reply.split()), sep=" | ", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    asyncio.run(measure(parser.parse_args().model))
