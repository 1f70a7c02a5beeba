"""The English words that negate, hedge, count, bound or qualify a claim.

The patterns are over `Wording.words`, joined by spaces.
"""

from typing import Literal, NamedTuple

Kind = Literal[
    "negation", "hedge", "quantifier", "bound", "condition", "obligation", "opposite", "speaker", "exchange"
]


class Family(NamedTuple):
    """Words that can stand in for each other."""

    kind: Kind
    firm: str
    weak: str = ""
    """These have other uses too, so they make no sign. They can take the place of a firm one."""
    scale: str = ""
    """A word of one family in the place of another's, on the same scale, is a sign."""
    alone: tuple[str, ...] = ("lost", "gained")
    """When it is a sign with nothing in its place."""
    vague: bool = False
    """To use it is to hedge."""


_NUMBER = (
    r"(?:[$£€] )?(?:\d|(?:an? )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|dozen|half|third|quarter)\b)"
)
_FIGURE = rf"(?= {_NUMBER})"
_DAY = (
    r"(?= (?:the )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:\d+ (?:\w\w )?)?(?:january|february|march"
    r"|april|month-5|june|july|august|september|october|november|december)|noon|midnight|tomorrow|end of|next"
    r"|(?:19|20)\d\d|\d+:\d\d|\d+ [ap]m)\b)"
)
_OF_MANY = r"(?= of\b| (?:\w+ )?(?:\w+[^\Wsu]s|people|staff|children|men|women)\b)"
_DETERMINER = "".join(f"(?<!{word} )" for word in ("the", "our", "its", "his", "her", "your", "their"))

# Turns of phrase and courtesies, in which such words claim nothing.
IDIOMS = (
    r"not (?:only|just|uncommon|unusual)|(?:whether )?or not"
    r"|no (?:doubt|problem|worries|wonder|matter|secret)|not to mention"
    r"|(?:do not|never) (?:hesitate|forget|worry)|without (?:a doubt|saying|further ado|delay|fail)|why not"
    r"|can not (?:wait|thank)|last but not least|if (?:you|it|that) (?:do|would|is) not (?:mind|too much)"
    r"|at all|(?:first of|after|above|all in|in|thanks|you|hi|hello|dear) all|all the best"
    r"|(?:hi|hello) everyone|(?:how|as|so|too) many|many thanks|as always"
    r"|(?:could|may|might) (?:you|i|we)|as you (?:may|might|probably)(?: already)? \w+"
    r"|hop(?:e|ing) (?:that )?(?:you (?:are|have|had|enjoy|understand)|all is"
    r"|(?:this|that|it) (?:\w+ )?(?:finds|helps))"
    r"|(?:i|we) (?:really )?(?:think|believe|feel)(?: that)?(?= \w+ (?:should|need|must|ought)\b)"
    r"|(?:ask\w*|wonder\w*|know|see|check\w*|sure|even|as|(?:grateful|great|appreciate it))(?: \w+(?<=s))? if"
    r"|ask\w* \w+ if|if you (?:get|have) (?:a )?(?:moment|minute|chance|time)"
    r"|if you (?:could|can|would|like|wish|want|prefer|need to|are (?:looking|interested))"
    r"|(?:if|should) (?:you (?:have|need|require)|there (?:is|are)) (?:any\w*|further|more|questions|help)"
)

# Of two that match at one place the earlier wins, so "no more than" is a bound and no negation.
FAMILIES = (
    Family(
        "bound",
        rf"(?:(?:no|not) (?:less|fewer) than|at least|more than|greater than|above|upwards of|exceed\w*"
        r"|over(?! \S+ (?:day|week|month|year)s(?! o))"
        rf"|in excess of|minimum(?: \w+)?(?: of| :)?|[>≥]){_FIGURE}"
        r"|(?:from|starting at)(?= [$£€] \S+(?:$| [,.]| an?\b| per\b))"
        r"|or (?:more|over|above|older|higher|later|newer)",
        r"over|minimum|least|more|beyond|from|plus|older|longer|top\w+|surpass\w+",
        "amount",
    ),
    Family(
        "bound",
        rf"(?:(?:no|not) (?:more than|exceed\w*)|at most|up to|(?:less|fewer) than|under|below|within"
        rf"|max(?:imum)?(?: \w+)?(?: of| :)?|[<≤]){_FIGURE}"
        r"|or (?:less|fewer|under|below|younger|lower)|at most",
        r"maximum|max|limit\w*|cap\w*|as (?:much|many|long) as|within|have|has|younger",
        "amount",
    ),
    Family(
        "bound",
        rf"(?:about|around|roughly|approximately|nearly|almost|close to|circa|~){_FIGURE}|or so",
        r"some|estimated|approx|near|about|around|roughly",
        "amount",
        vague=True,
    ),
    Family(
        "bound",
        rf"(?:no|not) later than|(?:by|before|until|prior to){_DAY}",
        r"due|deadline|through|till|until|to",
    ),
    Family(
        "hedge",
        r"not (?:\w+ )?(?:sure|certain)|if i am not mistaken|if possible|may|might|could(?! not)"
        r"|perhaps|maybe|if (?:so|(?:that|this|it) happens)"
        r"|possible(?! to)|possibly|potentially|probabl[ey]|likely|presumably|apparently|reportedly"
        r"|allegedly|supposedly"
        r"|arguably|hopefully|seem(?:s|ed|ingly)?|appear(?:s|ed)? (?:to|that)|according to|alleged?|suspected"
        r"|(?:i|we) (?:\w+ly )?(?:think|believe|guess|suspect|suppose|hope|expect)"
        r"|in (?:my|our) (?:opinion|view)"
        r"|(?:hop|expect|plan|aim|intend|tend|try|tri|attempt)\w{0,4} to|(?:thought|believed|estimated) to"
        r"|(?:try|do) (?:\w+ best|hard) to|consider\w*(?= \w+ing\b)|associated with|linked (?:to|with)"
        r"|(?<=\bno )(?:evidence|signs?|indications?)|(?<=\bnot )(?:think|believe|expect)"
        r"|(?:suggest|claim|hope|believe)(?:s|d|ed)? that",
        r"can|should|would|(?:hop|expect|plan|aim|inten[dt]|anticipat|forecast|project|predict|estimat|propos"
        r"|suggest|indicat|claim|assert|believ|think|feel|seek|want|appear|schedul|report|potential|possib)\w*"
        r"|(?:link|tie|associat|relat|correlat|consider|tr[yi])\w*|some|sometimes|most|usually|often"
        r"|sa(?:ys?|id)|thought|chance|risk|set to|due to|able|allowed|permitted|welcome|free to|optional|\?",
        vague=True,
    ),
    Family(
        "quantifier",
        r"not (?:many|often)|(?<!\ba )(?<!next )(?<!last )(?<!past )few|rarely|seldom",
        r"not|handful|little",
        "share",
    ),
    Family(
        "negation",
        r"not|no|never|none|nobody|nothing|nowhere|neither|without|unable|(?:fail|refus)(?:e?s|ed?|ing)? to"
        r"|den(?:y|ies|ied) that|yet to",
        r"nor|or|un(?!der|i[fotvq]|til)\w{3,}|bans?|banned|barred|miss(?:es|ed|ing)?|clos(?:es|ed)"
        r"|non\S+|\w+less|\S*free|zero|few|hardly|rarely|seldom|only|except|instead|rather|yet"
        r"|still|off|out|too|final|(?:lack|fail|refus|declin|den[yi]|reject|avoid|prevent|stop|ceas|forg[eo]t"
        r"|ignor|absen|exclu|prohibit|forbid|refrain|skip|omit|doubt|differ|disabl|cancel"
        r"|outstanding|overdue|optional|pending|wrong|broke|dropp|discontinu)\w*",
    ),
    Family(
        "condition",
        rf"(?:only )?if|unless|provided(?: that|(?= (?:you|we|it|they)\b))|providing that"
        rf"|(?:as|so) long as(?! {_NUMBER})"
        r"|on (?:the )?condition|subject to|assuming|in (?:the event|case)|except|excluding|apart from"
        r"|depending on|contingent on|only (?:when|after|once)"
        r"|with(?= (?:\w+ ){0,3}(?:approval|permission|consent|authori[sz]ation)\b)",
        r"when|whenever|once|where|with|without|for|whether|who|after|upon|until|otherwise|or|should|but|any"
        r"|provided|other than|requires?|must|needs?|\?",
    ),
    # In the present tense a time is a condition; in the past it is a story.
    Family(
        "condition",
        r"(?:when|whenever|once|until)(?=(?: \w+){1,3} (?:is|are|has|have|\w+es)\b"
        r"| (?:you|we|they) (?!\w+ed\b|were|had|got|get a))|pending(?= \w)",
        r"if|unless|when|whenever|once|until|till|after|before|on|upon|at|to|for|with|while|during|as|then",
        alone=("lost",),
    ),
    Family(
        "condition",
        r"only|solely|exclusively",
        r"just|alone|sole|merely|limited|restricted|reserved|unless|until|except|must|but",
    ),
    Family(
        "quantifier",
        r"(?:almost|nearly) (?:all|every\w*|always)|majority|usually|mostly|generally|typically|normally"
        rf"|{_DETERMINER}most(?:{_OF_MANY}|(?= [,.]|$))",
        r"most|mainly|largely|often|commonly",
        "share",
        vague=True,
    ),
    Family(
        "quantifier",
        r"(?<!not )(?:all|every|everyone|everybody|everything|always)",
        r"each|any\w*|both|whole|entire\w*|daily|weekly|monthly|yearly|annual\w*|per|whenever|full\w*",
        "share",
        alone=("gained",),
    ),
    Family(
        "quantifier",
        r"many|often|frequently",
        r"numerous|lots?|loads|several|various|multiple|number|range|variety|plenty|regularly|common\w*|frequent",
        "share",
        vague=True,
    ),
    Family(
        "quantifier",
        rf"(?:some|a few){_OF_MANY}|sometimes|occasionally|partly|partially"
        r"|(?<=not )(?:all|every\w*|always)",
        r"some|several|certain|various|few|couple|number|handful|part|times|occasional|can|may",
        "share",
        vague=True,
    ),
)

_POLES = {
    "direction": (
        r"increas\w+|rise[sn]?|rising|rose|rais\w+|gr[eo]w(?:s|n|th|ing)?|gain\w*|boost\w*|climb\w*|expan[ds]\w*"
        r"|higher|highest|high|more|up|upward",
        r"decreas\w+|f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|reduc\w+|shr[aiu]nk\w*|cuts?|loss(?:es)?|lower\w*"
        r"|lowest|low|less|fewer|down|downward",
    ),
    "quality": (
        r"better|best|good|improv\w+|positive\w*",
        r"worse\w*|worst|bad|poor|deteriorat\w+|negative\w*",
    ),
    "strength": (r"strong\w*|strengthen\w*", r"weak\w*"),
    "order": (r"before|earlier|early|prior", r"after|later|late"),
    "limit": (r"minimum", r"maximum"),
    "consent": (
        r"accept\w*|approv\w+|agree[ds]?|allow\w*|permit\w*|grant(?:s|ed)|support(?:s|ed)|confirm(?:s|ed)",
        r"reject\w*|refus\w+|den(?:y|ies|ied)|declin(?:es?|ed)|forbid\w*|prohibit\w*|ban(?:s|ned)?|oppos\w+",
    ),
    "outcome": (r"succe(?:ed|ss)\w*|pass(?:es|ed)|w[io]n|wins|profits?", r"fail\w*|los(?:e|es|t|s|ses)"),
    "membership": (r"includ\w+|add(?:s|ed)?", r"exclud\w+|remov\w+"),
    "state": (
        r"open(?:s|ed)?|start(?:s|ed)?|beg[ia]ns?|enabl\w+",
        r"clos(?:e|es|ed)|stop(?:s|ped)?|ends?|disabl\w+",
    ),
    "ease": (r"eas(?:y|ier|ily)|simple", r"hard(?:er)?|difficult"),
    "speed": (r"fast(?:er)?|quick\w*", r"slow\w*"),
    "size": (r"larger?|big(?:ger)?|long(?:er|-term)?|major", r"small(?:er)?|short(?:er|-term)?|minor"),
    "price": (r"cheap\w*", r"expensive|costly"),
    "safety": (r"safe\w*|harmless", r"dangerous|harmful"),
    "truth": (r"true|right|correct", r"false|wrong"),
    "trade": (r"buy\w*|bought", r"sell\w*|sold"),
    "access": (r"public\w*", r"privat\w+|secret\w*"),
    "case": (r"if", r"unless"),
    "age": (r"newe(?:r|st)|younge(?:r|st)", r"olde(?:r|st)"),
    "rank": (r"first", r"last"),
    "times": (r"once", r"twice", r"(?:three|four|[34]) times"),
    "level": (rf"to{_FIGURE}", rf"(?:by|from){_FIGURE}"),
    "side": (r"inside|indoors?|internal\w*", r"outside|outdoors?|external\w*"),
    "transfer": (
        r"upload\w*|export\w*|sen[dt]s?|len[dt]s?",
        r"download\w*|import(?:s|ed)?|receive[ds]?|borrow\w*",
    ),
    "tax": (r"gross", r"net"),
}
_DUTIES = (
    r"must|shall|required|mandatory|compulsory|ha(?:ve|s) to|needs? to",
    r"should|ought|recommended|encouraged",
    r"may|optional|can(?! not)",
)
# These are looked for apart from the families, with which they share words.
SCALES = (
    *(Family("obligation", words, scale="duty", alone=()) for words in _DUTIES),
    Family("hedge", r"should", scale="certainty", alone=(), vague=True),
    Family("hedge", r"will", scale="certainty", alone=()),
    *(Family("opposite", words, scale=name, alone=()) for name, poles in _POLES.items() for words in poles),
)
NEGATING_PREFIX = r"(?:un|in|im|il|ir|dis|non-?)(\w{4,})"
SPEECH = (
    r"sa(?:ys?|id)|t(?:ells?|old)|wr(?:ites?|ote)"
    r"|(?:ask|claim|stat|argu|report|warn|not|add|explain|insist|suggest|announc|admit|promis|propos)(?:e?s|ed)"
)
