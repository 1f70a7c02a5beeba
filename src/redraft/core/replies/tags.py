"""Tags around an answer."""


def drop_reasoning(reply: str) -> str:
    return reply.partition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
