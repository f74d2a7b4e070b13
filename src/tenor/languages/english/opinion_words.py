"""What English reviews have in common, whatever they are about."""

# Names for the whole thing under review.
GENERIC_TARGETS = frozenset(
    """product item thing purchase buy unit one it this these they them stuff device experience
    everything overall all choice job addition gift
    """.split()
)

# People write "this pedal" of what they bought, and "the knob" of its parts.
POINTING = r"(?i)\b(?:this|these) (?:\w+ )?$"

# Written with capitals, yet parts of a product and not its brand.
CAPITALISED_PARTS = frozenset("bluetooth wifi fi internet usb hdmi gp tv led lcd ui ac".split())

# Words that judge, stress, count or join, but do not say what about.
EMPTY_WORDS = frozenset(
    """a an the this that these those it its they them their my our your his her i we you me us
    he she is are was were be been being am s m re ve d ll has have had having do does did doing
    done will would can could should may might get gets got getting to of for in on at by with
    from as and or but so if than then there here what which who how when about just very really
    quite pretty rather fairly extremely super absolutely totally highly truly definitely
    incredibly surprisingly somewhat slightly bit little kind sort way much more most even also
    still ever far all any some such enough lot lots always again only too actually simply
    especially overall not no never t don doesn didn isn wasn aren weren won wouldn couldn haven
    hasn hadn cannot dont doesnt didnt cant wont nothing none one thing things anything
    everything something other good great nice nicely excellent awesome amazing amazed fantastic
    wonderful wonderfully perfect perfectly best better fine ok okay decent superb outstanding
    terrific brilliant lovely cool fabulous exceptional incredible impressive impressed favorite
    favourite love loves loved loving like likes liked enjoy enjoyed enjoying enjoyable happy
    happier pleased satisfied glad thank thanks recommend recommended recommending wow well top
    notch must bad worse worst poor poorly terrible awful horrible disappointed disappointing
    disappointment dissatisfied unhappy hate hated dislike sucks meh mediocre average wrong go
    beat complaint complaints complain problem problems issue issues star stars five four buy
    buying bought exactly expected expect expectations needed need wanted want job trick seems
    seem seemed say think know try fan regret unfortunately sadly annoying frustrating
    completely utterly amazingly remarkably strongly certainly literally honestly seriously
    pleasure pleasant delightful delighted thrilled appreciate appreciated ideal fab neat thumbs
    winner damn shit shitty fuck fucking crappy stupid after before now already yet right left
    new time times day days week weeks month months year years hour hours minute minutes two
    three few several many second first next while slight able made make makes making keep keeps
    kept put take takes took came come comes went goes going gone see seen saw find found feel
    felt give gives gave sent appeared appear used using piece part whole why where because
    since without own same different half true correct sure less please help helps tell told
    ready available trouble crap junk garbage trash waste mistake surprised surprise worthwhile
    send sending clearly obviously received receive beware
    """.split()
)

# Words that are part of a subject ("set up", "knock off") but are not one alone.
WEAK_WORDS = frozenset(
    """up down out off over back away apart around into through low high short longer stay
    return returned returning full
    """.split()
)

# Qualities whose praise and complaints share no words ("sturdy", "fell apart"), so that likeness
# alone would not join them. One becomes a theme only if the reviews speak of it.
_COMMON_THEMES = {
    "price": "price; cost; value; value money; money; expensive; overpriced; pricey; inexpensive; "
    "affordable; bargain; deal; worth; fee; cheaper",
    "durability": "durability; durable; sturdy; solid; flimsy; broke; broken; fell apart; "
    "wore out; fragile; held up; last long; build quality; construction; built; cheaply made",
    "reliability": "works; work; working; stopped working; defective; died; quit working; "
    "reliable; unreliable; failed; malfunction; useless",
    "ease of use": "easy use; easy; hard use; difficult; simple; intuitive; confusing; "
    "complicated; user friendly; ease use; convenient",
    "setup": "setup; set up; easy set; installation; install; assembly; instructions; manual",
    "delivery": "delivery; shipping; arrived; shipped; arrived late; arrived quickly; courier",
    "service": "service; customer service; support; staff; waiter; waitress; employees; "
    "reception; receptionist; crew; helpful; rude; friendly; warranty",
    "size": "size; fit; fits; small; big; large; tight; tiny; bulky; compact; spacious",
    "speed": "speed; fast; slow; quick; quickly; lag; delay; wait",
    "weight": "weight; heavy; lightweight; light weight",
    "color": "color; colour; shade; pink; red; blue; black; darker",
    "packaging": "packaging; package; box; packed",
    "refunds": "refund; return policy; return process; replacement; exchange",
    "atmosphere": "atmosphere; ambience; decor; vibe; interior; cozy",
    "genuine or fake": "fake; counterfeit; knockoff; knock off; genuine; authentic; imitation",
    "seller": "seller; vendor",
    "comfort": "comfort; comfortable; uncomfortable; comfy",
    "looks": "look; looks; design; appearance; style; ugly; beautiful; cute; stylish",
    "smell": "smell; smells; scent; fragrance; odor; stinks",
    "taste": "taste; tastes; flavor; delicious; tasty; bland; yummy",
    "cleanliness": "cleanliness; clean; dirty; filthy; spotless",
    "noise": "noise; noisy; quiet; hum; buzz; hiss",
    "battery": "battery; battery life; charge; charging; hold charge; drains",
}
COMMON_THEMES = {name: listed.split("; ") for name, listed in _COMMON_THEMES.items()}
