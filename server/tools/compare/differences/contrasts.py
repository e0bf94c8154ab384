"""Words that exclude each other, by the kind of thing that they state.

Each line, or each part of one up to a semicolon, is one scale. Slashes part its positions, and the words of one
position mean the same. A phrase has underscores for its spaces. Words are looked up by their stems, so one form of each
will do.
"""

UNITS = """
    millisecond / seconds sec sekunden / minute min minuten / hour hr hourly stunde stunden heure horas \
        / day daily tag tage tagen jour días calendar_day / business_day working_day werktage werktagen \
        / week weekly woche wochen semaine semanas / fortnight fortnightly \
        / month monthly monat monate monaten mois meses \
        / quarter quarterly / year yearly annual annum jahr jahre jahren ans años / decade / century
    percent per_cent / percentage_point / basis_point
    euro eur / dollar usd / pound gbp sterling lb / yen jpy / franc chf / yuan cny / rupee inr \
        / cad / aud / cent / pence / microgram mcg μg / milligram / gram / kilogram kilo / ton tonne / ounce oz
    millimetre millimeter / centimetre centimeter / metre meter / kilometre kilometer / inch / foot feet ft \
        / yard / mile
    millilitre milliliter ml / litre liter / pint / gallon / teaspoon tsp / tablespoon tbsp
    bit / byte / kilobyte / megabyte / gigabyte / terabyte; kbps / mbps / gbps
    celsius centigrade / fahrenheit / kelvin; mph / kph kmh / knot; volt / amp ampere / watt / kilowatt
"""

OBLIGATIONS = """
    must shall will has_to have_to need_to needs_to required obliged obligated mandatory compulsory \
        / should ought recommended advised encouraged \
        / may can could might allowed permitted entitled optional voluntary \
        / forbidden prohibited banned
    muss müssen / soll sollte sollen / darf dürfen kann können; doit doivent / peut peuvent; debe deberá / puede podrá
"""

ORDER_IN_TIME = """
    before prior_to ahead_of beforehand in_advance preceding / after following afterwards in_arrears subsequent \
        / during while
    until till / since; within / beyond outside
    earlier early sooner earliest / later late latest; previous last / next; first initial / last final
    begin beginning start commence / end finish expire stop cease; past / future
    morning / afternoon / evening / night; weekday / weekend; spring / summer / autumn / winter
    immediately / eventually; temporary / permanent; always / usually often / sometimes / rarely seldom
    vor bevor / nach nachdem; avant / après; antes / después
"""

OPPOSITES = """
    at_least minimum min no_less_than not_less_than / at_most maximum max up_to no_more_than not_more_than / exactly
    more greater above over exceed / less fewer below under; most / least; all every each any / some; many / few
    and / or; with / except; both / either; always / never; yes / no; true / false
    increase rise rose raise grow grew gain / decrease fall fell reduce decline drop shrink lose lost loss cut
    high higher highest / low lower lowest; large larger big bigger / small smaller; long longer / short shorter
    fast faster quick / slow slower; cheap cheaper / expensive; heavy / light; wide / narrow; thick / thin
    good better best excellent great / bad worse worst poor terrible awful; easy / hard difficult; strong / weak
    hot warm / cold cool; wet / dry; clean / dirty; full / empty partial; new / old used; safe / dangerous; loud / quiet
    love like / hate; happy / sad angry; positive / negative; right correct / wrong; left / right; major / minor
    top / bottom; upper / lower; front / back rear; up / down; on / off; inside indoor / outside outdoor
    north northern / south southern / east eastern / west western; forward / backward; horizontal / vertical
    internal / external; public / private confidential; local / remote global; domestic / foreign international
    accept approve grant allow permit confirm agree / reject deny denied refuse decline block forbid revoke cancel
    succeed success successful pass / fail failure; win won / lose lost; profit surplus / loss deficit
    buy bought purchase / sell sold sale; buyer purchaser customer client / seller vendor supplier provider contractor
    landlord lessor / tenant lessee; lender creditor / borrower debtor; plaintiff claimant / defendant
    lend lent / borrow; send sent sender / receive recipient; pay paid / receive; give gave / take took
    credit / debit; deposit / withdraw withdrawal; asset / liability; gross / net; free / paid; fixed / variable
    add insert create attach / remove delete; keep kept retain / destroy delete discard; open / close shut
    enter entry / exit leave; arrive arrival / depart departure; push / pull; read / write; hire / fire dismiss
    extend lengthen renew / shorten terminate; show visible / hide hidden; present / absent; accelerate / delay
    ascending / descending; automatic automatically / manual manually; same / different; plus / minus
    joint jointly / separate separately severally; written in_writing / oral verbal; guilty / innocent
    male man men / female woman women; adult / child children; alive / dead; benign / malignant; acute / chronic
"""

OPPOSED_BEGINNINGS = (
    ("in", "ex"),
    ("im", "ex"),
    ("in", "de"),
    ("en", "de"),
    ("in", "out"),
    ("up", "down"),
    ("on", "off"),
    ("over", "under"),
    ("pre", "post"),
    ("max", "min"),
    ("hyper", "hypo"),
)
"""Two words that differ only in these are opposites, as include and exclude are."""

OPPOSED_ENDINGS = (("ful", "less"), ("er", "ee"), ("or", "ee"), ("in", "out"))
