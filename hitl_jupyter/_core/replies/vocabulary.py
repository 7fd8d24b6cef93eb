"""The words, in English and Chinese, by which a reply chooses, explains or takes back."""


def _any(english: str, chinese: str) -> str:
    return f"(?<![a-z0-9'])(?:{english})(?![a-z0-9])|{chinese}"


CHOOSING_VERB = (
    r"(?:use|try|pick|choose|select|take|prefer|want|say|do|so|go (?:with|for)|going with"
    r"|stick (?:with|to)|switch to|(?:set|change) (?:it )?to|make it) "
    r"|(?:使用|采用|用|选择|选|试试|试一下|[改换设][成为用到]|按照?|建议|所以) ?"
)
CLOSING_PRAISE = (
    r"(?: (?:is|seems|looks|sounds|should be) (?:the )?(?:fine|good|best|better|safer|right|ok)"
    r"| works| (?:will|should) do|(?:更|最|比较)?(?:好|稳|合适)一?[点些]?|可以)$"
)
# What may come before a choice, in this order.
PREFIXES = (
    r"(?:ok|okay|yes|yeah|sure|well|hmm+)(?:, ?| )|好的?, ?"
    r"|(?:no|nah|不), ?(?=use |try |go with |用|选|改)",
    r"(?:(?:please|let'?s|i think|i guess|i'd|i would|i'll|i|we should|we'll|we|just|then|only) "
    r"|请|我们?|觉得|认为|那|就|还是|直接){1,3}",
    CHOOSING_VERB,
    r"the |(?:option |choice |选项 ?|方案 ?)(?! ?\d+$)",
)
# What may come after it, from the outside in.
SUFFIXES = (
    r"(?:,? (?:please|pls|thanks|thx|thank you)|,? ?谢谢| ?👍)$",
    r"(?: (?:for now|this time|then|it is|to me|for me|instead|here)"
    r"|吧|就行了?|就好了?|就可以了?|试试)$",
    r"(?: (?:one|option|value)|那个|这个|的来?|来)$",
    CLOSING_PRAISE,
)

RECOMMENDED = (
    r"(?:as |your |what you )?(?:recommend(?:ed|ation)?|suggest(?:ed|ion)?|default)"
    r"|你?的?(?:推荐|建议|默认)的?(?:值|选项)?"
)
NONE = r"none(?: of them)?|nothing|\[\]|无|都不[选要]?|不选"
ALL = r"all(?: of them)?|全部|全选|都选"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
CARDINALS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
NUMERALS = "一二三四五六七八九十"
# A label may be named without these at its start, since they do not change its meaning.
NEUTRAL = (
    r"(?:(?:use|try|enable|turn on|switch to|go with|apply|add|with|the) |启用|开启|使用|改用)+"
)
NEGATION = _any(r"no|not|never|none|nothing|without|except|off|later|\w+n't", "[不别勿没无]")
# What a number counts. Not units of measure, where "2 hours" may answer a question in minutes.
COUNTED = r"epoch|step|iteration|trial|worker|gpu|layer|seed|fold|sample|轮|步"
QUANTITY = _any(
    r"lr|learning.rate|wd|weight.decay|bs|batch(?:.size)?|epochs?|steps?|momentum|dropout|seed"
    r"|warmup",
    "学习率|权重衰减|批",
)
# Where the question or the option is about ending or undoing something, trouble is a reason for
# it, praise is not, and "continue" is no yes.
ENDING = _any(
    r"stop|cancel|abort|kill|pause|halt|terminate|quit|end|shut|interrupt|give up",
    "停|取消|终止|中止|结束|放弃",
)
REMEDY = f"{ENDING}|" + _any(
    r"delete|remove|drop|prune|discard|skip|exclude|roll.?back|revert|restore|restart|retry"
    r"|halve|reduce|lower",
    "删|丢弃|跳过|排除|回滚|重启|重试|减|降低",
)
GOING_OR_STOPPING = _any("continue|proceed|go ahead|stop|cancel|abort", "继续|停止|取消")

# Between a choice and its reason. Matched in the text as it was typed.
BREAK = (
    r"(?i),(?!\d)|(?<!\d),|[，;；。!！:：\n—(（]|\.(?=\s)|\s(?:--?|–)\s|\s(?=[一-鿿])"
    r"|(?<=\s)(?=(?:because|since|'?cause|cuz|instead of|rather than|to (?:be safe|save)"
    r"|for (?:safety|stability|speed)"
    r"|so (?:it|that|we)|as (?:it|the|we|i|that|this|they))\b)"
    r"|(?=因为|由于|毕竟)"
)
BECAUSE = r"(?:because|'?cause|cuz) |因为|由于|毕竟"

CONDITION = _any(
    r"if|iff|unless|until|till|but|however|though|although|except|otherwise|else|provided"
    r"|providing|assuming|as (?:long|soon) as|in case|depend\w*|pending|subject to|later|tomorrow"
    r"|given that|the moment|(?:every|next|each) time|(?:needs?|has|have) to (?:approve|agree"
    r"|finish|wait)"
    r"|tonight|not (?:yet|now)|hold (?:on|off)|make sure|first$|^(?:only(?! an? )|wait)",
    "如果|要是|假如|若|除非|但|不过|可是|否则|不然|的话|前提|只要|只有"
    "|仅|等|先|明天|稍后|待会|除了",
)
# These set a condition too, unless the sentence is about the past.
TIMING = _any("after|afterwards|before|when|whenever|once|while", "之?后|之前|以前|时候")
PAST = _any(r"was|were|had|did|didn't|went|ran|got|blew|(?<!is )(?<!are )(?<!'s )\w{3,}ed", "了|过")
SECOND_THOUGHTS = r"\?|\.\.|/s$|" + _any(
    r"or|maybe|perhaps|actually|unsure|not sure|no idea|dunno|i mean|kidding|jk|jok(?:e|ing)"
    r"|disregard|another|other one|the other (?:is|was)|(?:\w+er|more|less) (?:is|would be)"
    r"|thinking|take that back|lol|oops|sorry"
    r"|typo|never ?mind|nvm|scratch that|my mind|second thought|no way|no wait|ignore|says?|said"
    r"|(?:i|we)(?: really)? (?:don't|do not|wouldn't|would not|won't|can't|cannot|never|doubt)"
    r"(?! (?:have|need|afford|wait|see|want to (?:wait|lose|risk|waste)))"
    r"|(?:i|we)(?:'d| would)? (?:rather|prefer)|(?:will|'ll) (?:decide|check|confirm|think)"
    r"|(?<!loss )(?:halved|doubled)|divided|multiplied|why|what|how|which one|(?:no|not)$",
    "[吗呢]|或|另一|也许|不确定|不对|算了|玩笑|错了|撤回|其实|为什么|怎么|是不是|要不|[他她]说",
)
# A clause that starts so adds to the choice or changes it, and does not explain it.
INSTRUCTION = (
    r"(?:and(?! i | we | it)|then|also|plus|minus|times|with|without|at|to(?! be safe)"
    r"|in|on|from|for|by|per|no|not"
    r"|don't|do|use|try|set|make|keep|leave|skip|save|run|go|ask|let|let's|check|tell|please|half"
    r"|halve|double|lower|raise|reduce|increase|change|switch|add|remove|delete|just|is|are|were"
    r"|can"
    r"|could|should|would|will|does|did)\b(?! (?:loss|memory|risk|need|time|gain|progress)\b)"
    r"|[再并加减乘除别改换用选把]|然后|同时|另外|不要|记得"
)
STATEMENT = _any(
    r"is|are|am|was|were|has|have|had|can|can't|will|won't|would|should|might|may|need|want|seem"
    r"|look|got|went|ran|blew|\w+n't|\w+'(?:s|re|ve|m)|\w\w+(?:ed|s|ing|er|est)|more|less|too"
    r"|again|already|still|enough|safe|fine|good|stable|cheap|fast|worse|risky|oom|nan",
    "[了的是更太很还没稳快省好够]|比较|一点|一些|已经|安全|合适|正常|保险|可能|不[大高多]",
)
# Said of an option, these reject it.
VERDICT = _any(
    r"bad|wrong|worse|worst|risky|unsafe|dangerous|useless|pointless|terrible|awful|mistake|waste"
    r"|overkill|impossible|rejected|ruled out|tried|no good|too (?:slow|expensive|much|late|early"
    r"|soon)"
    r"|(?:not|never|\w+n't) (?:be |an? |the )?(?:good|safe|work\w*|help\w*|right|enough|ideal|use"
    r"|option|worth|needed|necessary|possible|what|great|stable|fit|converge)",
    "不(?:行|好|合适|安全|可以|靠谱|稳|够)|没用|没效果|试过|危险|更差",
)
TROUBLE = f"{VERDICT}|" + _any(
    r"too|diverg\w*|fail\w*|crash\w*|nans?|oom\w*|explod\w*|blew|blows|broke\w*|breaks|unstable"
    r"|overfit\w*|underfit\w*|spik(?:ed|es)|collaps\w*|stuck|hangs|out of memory",
    "太|崩|炸|发散|失败|过[大小高低]|偏[大小高低]|爆",
)
WORRY = _any(
    r"spike|jump|drop|deal|problem|issue|worry|concern\w*|serious|odd|suspicious|weird|strange"
    r"|rising|going up|doubled|stalled|leak\w*|corrupt\w*",
    "问题|异常|可疑|上升|泄[漏露]",
)
BENEFIT = _any(
    r"safe(?:r|st|ty)?|cheap(?:er|est)?|fast(?:er|est)?|quicker|simpler|easier|gentler|smoother"
    r"|better|best|good|fine|ok|okay|stable|stability|reliable|robust|conservative|careful|fits?"
    r"|work(?:s|ed)|help(?:s|ed)|enough|plenty|normal|noise|harmless|minor|small (?:spike|drop"
    r"|jump)"
    r"|recover\w*|converge[sd]|sav(?:es?|ing)|(?:lose|costs?|uses?) less|less (?:risk|memory)\w*"
    r"|lowe(?:r|st) loss|highe(?:r|st) accuracy|won|can wait|standard|usual",
    "稳|快|省|好|安全|保险|够|正常|便宜|简单|合适|靠谱|恢复",
)
BEFORE_BENEFIT = (
    r"(?:(?:it|that|this|they|all|we|i|loss|run|spike|memory|is|are|was|will|should|would|be|has"
    r"|seems?|looks?|gives|trains|runs|much|more|most|very|way|bit|just|only|probably|still|already"
    r"|an?|the|to|for|and)(?:'s|'ll|'re)? |这[样个]|它|显存|应该|会|能|很|更|最|比较|相对)*"
)
UNNEEDED = r"no longer|(?:not|don't|do not) (?:need\w*|used)|no use|不需要|不再|没用|用不[上到]"
LIMITING = _any("only|just|keep|leave|spare|hold", "再|只|保留|留下")
# How the run is going, which is a reason for any choice.
TREND = _any(
    r"falling|decreasing|improving|dropping|(?:going|coming) down|plateau\w*|flat(?:tened)?"
    r"|(?:not|\w+n't) converged|(?:is|are) (?:normal|expected)",
    "还在[下提]|没有?收敛",
)
PURPOSE = r"(?:to (?:save|be)|for (?:safety|stability|speed)|no (?:big|problem|issue)|just|not a)\b"
# After a no: words that leave it a no, and words that may not.
HOLDING = r"(?:keep|wait|hold|leave|first|later)\b|先|等|保留|留"
SOFTENING = r"\?|\.\.|没关系|没事|没问题|" + _any(
    r"yes|go ahead|do it|actually|i mean|kidding|maybe|or|unless|except|but|if|not sure"
    r"|no (?:problem|worries|objection)|(?:it|that|this)(?:'s| is) (?:fine|ok|okay)",
    "[吗呢]|但|除|如果|可以",
)
PRAISE = _any("better|best|good|fine|safer|ok|okay|works?|right|also", "更好|最好|也|可以")
# Just before another option, these set it aside.
ASIDE = r"(?:than|not|instead of|unlike|比|而不是|不要|不用) ?$"
PRONOUN = (
    r"\b(?:it|that|this|which)\b(?! (?:loss|run|spike|drop|looks))|[它这那]"
    r"|^(?:(?:an?|way|far|much|still|already|probably|seems|looks|was|\w+n't|never) ){0,2}"
    rf"(?:{TROUBLE})(?! are| path| folder)"
)
