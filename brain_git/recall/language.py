"""What search knows of languages: the words that carry no topic, and English's irregular forms."""

import re

_ENGLISH = """
    a about after again all also am an and any anything are aren as at be because been before
    being between both but by can could couldn d did didn do does doesn doing don during each ever
    for from had has hasn have haven having he her here hers herself him himself his how i if in
    into is isn it its itself just ll m many me might much must my myself no nor not of on onto or
    our ours please re s shall she should so some something such t tell than that the their theirs
    them themselves then there these they this those through to too us ve very was wasn we were
    weren what when where whether which while who whom whose why will with would you your yours
"""
_ITALIAN = """
    a abbiamo ad agli ai al all alla alle allo anche che chi ci come con cosa cui d da dai dal dall
    dalla degli dei del dell della delle dello di dove e ed era fra gli ha hanno ho i il in l la le
    lo ma mi ne negli nei nel nell nella nelle noi non o per perche piu qual quale quali quando
    quanti quanto quella quello questa questo se si sono su sua sue sui sul sull sulla suo tra un
    una uno viene
"""
STOP_WORDS = (frozenset(_ENGLISH.split()), frozenset(_ITALIAN.split()))
"""A list for each language. They stay apart because Italian's `ai` and `era` are English topics."""

_FRAMING = """
    ask asked asking back chat chatted conversation conversations describe described discuss
    discussed discussing earlier explain happen happened know mention mentioned mentions previous
    previously recall regarding remember remind said say talk talked talking think thinking told
    want wanted wonder wondered wondering
"""
FRAMING = rf"\b(?:{'|'.join(_FRAMING.split())}|(?:kind|sort|type)s?(?= of\b))\b"
"""How people lead up to a question: "remind me what we said". Rare in a brain, yet no topic."""

PARTICLES = re.compile(
    "为什么|什么|怎么样?|如何|哪[些里个]?|我们|是否|[的了吗呢]|[はがをの]|ですか|ますか"
)
"""What parts the words of a Chinese or Japanese question."""

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown foot:feet forget:forgot,forgotten freeze:froze,frozen get:got,gotten
    give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
    index:indices keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent lose:lost
    make:made man:men mean:meant meet:met mouse:mice pay:paid person:people rebuild:rebuilt
    rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent
    shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent
    stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought
    throw:threw,thrown tooth:teeth understand:understood wake:woke wear:wore,worn wife:wives
    win:won woman:women write:wrote,written
"""
BASE_FORMS = {
    form: base
    for base, _, forms in (item.partition(":") for item in _IRREGULAR.split())
    for form in forms.split(",")
}
"""A stemmer cannot see that "what did we choose" is answered by "we chose"."""
