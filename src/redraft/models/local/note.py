"""A writer's explanation, asked for once the text is done.

Asked for both at once, a small model mixes the two. The engine still has the text in its cache, so going on
with the conversation costs only the question and the answer.
"""

import re
from dataclasses import replace

from redraft.core.calls import Message, Reply, Request, total
from redraft.models.local.chat import chat
from redraft.models.local.engine import EngineAddress

NOTE_TOKENS, QUESTION_TOKENS = 40, 40


async def with_note(endpoint: EngineAddress, request: Request, reply: Reply) -> Reply:
    """Asks the model in a further turn to explain its reply, and appends that as a `<note>`."""
    if reply.fault or reply.finish != "stop" or not reply.text.strip() or reply.usage is None:
        return reply
    needed = (reply.usage.output_tokens or 0) + NOTE_TOKENS + QUESTION_TOKENS
    if request.max_tokens and needed > request.max_tokens:
        return reply
    messages = (
        *request.messages,
        Message(role="assistant", content=reply.text),
        Message(role="user", content=f'Tell me {request.note} in one short sentence that starts with "I".'),
    )
    answer = await chat(
        endpoint, replace(request, messages=messages, max_tokens=NOTE_TOKENS, fresh=False, avoid=()), None
    )
    if answer.usage and answer.usage.input_tokens:
        # What was cached is this same call's prompt and text, which are counted already.
        read = answer.usage.input_tokens - (answer.usage.cached_tokens or 0)
        extra = answer.usage._with(calls=0, input_tokens=read, cached_tokens=0)
        reply = replace(reply, usage=total([reply.usage, extra]))
    sentence = None if answer.fault else re.match(r'"?([^<\n]+?[.!?])(?:\s|"|$)', answer.text.strip())
    return replace(reply, text=f"{reply.text}\n\n<note>{sentence[1]}</note>") if sentence else reply
