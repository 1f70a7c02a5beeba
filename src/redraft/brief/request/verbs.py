"""The verbs that open an order."""

MAKE = (
    r"(?:write|draft|compose|create|generate|produce|craft|prepare|provide|give|make|pen|tell|send|return"
    r"|output|suggest|need|want|like|come up with|put together)(?: (?:me|us|up|out))?"
)
SHRINK = (
    "cut|trim|shorten|reduce|condense|compress|tighten|shrink|boil|pare|edit|limit|limited|keep|keeping|kept"
    "|restrict|cap|stick|confine|hold"
)
RESIZE = (
    f"{SHRINK}|expand|extend|lengthen|grow|increase|stretch|bring|get|summarise|summarize|rewrite|convert"
    "|change|turn"
)
RETELL = r"summari[sz]e|sum up|tl;?dr|explain|describe|answer|list|outline|discuss|compare"
TASK = (
    rf"(?:{MAKE}|{RESIZE}|{RETELL}|reply|respond|name|rephrase|reword|paraphrase|translate|review|critique"
    r"|analy[sz]e|define|introduce|present|extract|help|say|email|announce|recommend|elaborate|plan|show)\b"
)
POLITE = (
    r"(?:(?:please|pls|kindly|also|just|now|so|then|and|but|(?:can|could|would|will) you|try to"
    r"|i(?:'d| would)? (?:want|need|like) you to|i(?:'d| would)?(?= (?:want|need|like))"
    r"|you (?:should|must|need to|have to)|(?:be sure|make sure|remember) to),? )*"
)
ON_A_PART = (
    r"(?:add|insert|append|start|begin|open|lead|end|close|finish|remove|delete|fix|replace|quote|spend"
    r"|devote|use|include|put)\b"
)
