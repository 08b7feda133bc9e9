"""English word lists. Changing one changes perturbed texts, so raise `texts.RULES` with it."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("""
    no not never none nor neither nothing nobody nowhere cannot non without except excluding unless
    least less fewer false incorrect untrue unlikely hardly scarcely barely rarely seldom
    dont doesnt didnt isnt arent wasnt werent cant wont
""")

NUMBERS = _words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
    million billion trillion dozen half halves halved quarter once twice thrice double doubled triple
    tripled quadruple quadrupled first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth twentieth hundredth thousandth percent plus minus times squared cubed negative positive
    single pair couple duo trio quartet quintet sextet octet twin triplet twofold threefold tenfold
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth thirtieth millionth
""")

UNITS = _words("""
    minute hour day week month year decade century centuries inch inches foot feet yard mile meter metre
    centimeter centimetre millimeter millimetre kilometer kilometre gram kilogram milligram pound ounce ton
    tonne liter litre milliliter millilitre gallon quart pint degree radian dollar cent euro joule watt volt
    ohm ampere newton kelvin mole mol mmol atm mph rpm kcal cm mm km kg mg ml ft lb oz
    hourly daily weekly monthly quarterly yearly annual annually
""")

FUNCTIONS = _words("sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln exp sqrt mod lim pi")

# A full stop after one of these does not end a sentence.
ABBREVIATIONS = _words("mr mrs ms dr prof st jr sr vs etc inc co corp ltd fig no approx al mt")

# The attack neither replaces these nor puts them in: they carry the grammar or the logic.
FUNCTION_WORDS = _words("""
    about above across after again against all almost along already also although always among and another
    any anyone anything are around because been before behind being below beneath beside besides between
    beyond both but can could did does doing done down during each either else enough even ever every
    everyone everything exactly few following for from had has have having hence her here hers herself him
    himself his how however inside into its itself just last many may might mine more most much must myself
    near next now off often only onto other others otherwise our ours out outside over own per rather same
    several shall she should since some someone something sometimes still such than that the their theirs
    them themselves then there therefore these they this those though through throughout thus too toward
    towards true under until upon very via was were what whatever when whenever where whereas whether which
    while who whom whose why will with within would yes yet you your yours
""")

IRREGULAR_PASTS = _words("""
    ate became began bent bit blew bought broke brought built came caught chose dealt drank drew drove dug
    fed fell felt fled flew forgot fought found froze gave got grew heard held hid hung kept knew laid led
    left lent lost made meant met paid ran rang rode rose said sang sank sat saw sent shook shot slept slid
    sold sought spent spoke spun stole stood struck stuck swam swung taught thought threw told took tore
    understood went woke won wore wrote
""")

IRREGULAR_PARTICIPLES = _words("""
    begun bitten blown born broken chosen drawn driven eaten fallen flown forgotten frozen given gone gotten
    grown hidden known ridden risen seen shaken shown spoken stolen sung sunk taken thrown torn worn written
""")

IRREGULAR_PLURALS = _words("children men women people mice teeth geese criteria phenomena bacteria")
