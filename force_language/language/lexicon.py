"""Every word that a request may hold, by its role. In a list, `_` joins the words of one entry."""

from dataclasses import dataclass
from enum import Enum, auto

from force_language.language.adverbs import COMMON_ADVERBS
from force_language.vocabulary import MODIFIERS


class Role(Enum):
    DIRECTION = auto()
    MANNER = auto()
    DEGREE = auto()  # "very": only before a manner
    VERB = auto()
    OBJECT = auto()  # "it": only straight after a verb
    TOWARDS = auto()
    AND = auto()
    CHAT = auto()  # "okay": beside a bare "right", a sign of conversation
    FILLER = auto()
    PAUSE = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Term:
    text: str
    role: Role
    meaning: str = ""
    """An axis word, an adverb, or the reason for refusing."""


DIRECTIONS = {
    "forward": """forward forwards fwd ahead front frontward frontwards in_front forth onward
        onwards advance forwardly""",
    "backward": """backward backwards back behind rear rearward rearwards reverse in_reverse
        retreat aft back_up back_it_up back_off back_away backwardly""",
    "left": "left leftward leftwards left_side left_hand_side",
    "right": "right rightward rightwards right_side right_hand_side",
    "up": """up upward upwards upwardly above higher top upper skyward lift raise rise elevate
        ascend hoist up_high""",
    "down": """down downward downwards below beneath bottom lower descend downwardly put_it_down
        set_it_down down_low""",
}
TAKE_AN_OBJECT = ("lift", "raise", "elevate", "hoist", "lower")

SYNONYMS = {
    "softly": "gently gentle gentler soft softer easy",
    "lightly": "light_push light_nudge light_force light_touch lighter",
    "slightly": """slight small tiny little bit a_touch a_tad a_hair a_smidge wee_bit tiny_bit
        little_bit somewhat teeny teensy smidge smidgen a_notch""",
    "slowly": "slow slower",
    "gradually": "gradual bit_by_bit little_by_little",
    "smoothly": "smooth smoother",
    "steadily": "steady",
    "carefully": "careful with_care",
    "quickly": "fast faster quick quicker rapid swift",
    "sharply": "sharp",
    "abruptly": "abrupt",
    "forcefully": "forceful",
    "suddenly": "sudden",
    "harshly": "hard harder harsh rough",
    "firmly": "firm",
    "strongly": "strong stronger with_force",
    "greatly": "a_lot far big large a_long_way all_the_way",
    "significantly": "significant quite_a_bit quite_a_lot",
}
ADJECTIVES = """aggressive brisk cautious delicate immediate mild minimal moderate powerful vigorous
    violent weak"""

# These set the manner only where no adverb does.
IMPLIED = {
    **dict.fromkeys(["right now", "right away", "straight away", "at once", "asap"], "immediately"),
    "nudge": "slightly",
    "inch": "slightly",
    "creep": "slowly",
    "crawl": "slowly",
    "ease": "softly",
    "tap": "lightly",
    "yank": "sharply",
    "jerk": "sharply",
    "dash": "quickly",
    "rush": "quickly",
    "hurry": "quickly",
}

THINGS = """arm robot robot_arm robot's_arm gripper hand base tool end_effector box object cart
    handle load payload thing table door chair"""
PLAIN_ROLES = {
    Role.DEGREE: """very real really extremely quite super ever_so pretty fairly rather much
        nice_and""",
    Role.VERB: """move go push pull press slide shift nudge drive walk step head come scoot bring
        shove tug drag glide proceed continue travel guide apply force give_it_a keep_going
        keep_moving keep_pushing start_moving mind_moving lean inch creep ease tap yank jerk
        dash rush scooch shuffle sidestep strafe try_moving try_going try_pushing exert crawl
        hurry climb drop sink carry budge thrust motion movement""",
    Role.OBJECT: "it this that yourself "
    + " ".join(f"the_{thing} your_{thing}" for thing in THINGS.split()),
    Role.TOWARDS: " ".join(f"{to} {to}_the {to}_your" for to in ("to", "toward", "towards")),
    Role.AND: "and but plus",
    Role.CHAT: """ok okay alright yeah yes oh hey hi um uh er hmm well so like now just thanks
        thank_you thanks_a_lot thanks_so_much thank_you_very_much thank_you_so_much
        spot jackal thx cheers umm uhh erm ah you_know actually basically""",
    Role.FILLER: """please pls plz kindly robot a an some more further farther over also diagonally
        directly straight for_me can_you could_you would_you will_you let's lets try_to kind_of
        sort_of kinda sorta diagonal both at_the_same_time simultaneously can_u right_now
        right_away straight_away at_once asap i_want_it i_need_it if_you_can if_you_could
        if_you_would if_you_please if_you_don't_mind if_possible please_do along ideally
        preferably approximately""",
}

REFUSALS = {
    "is a negation: say which way to push": """no not never don't dont do_not cannot can't cant
        won't wont shouldn't mustn't without except avoid neither nor none nothing instead less
        hardly scarcely rarely opposite oppositely inversely conversely reversely contrarily
        negatively reversedly invertedly""",
    "asks for no movement": """stop stay halt wait hold freeze pause cancel abort remain still quit
        cease motionlessly statically stationarily immovably mentally virtually""",
    "asks for a turn, and a force has only a direction": """turn turning rotate spin twist roll
        pitch yaw tilt pivot swivel steer circle around clockwise counterclockwise anticlockwise
        face flip circularly rotationally""",
    "asks for a sequence or a condition, and one force cannot be that: ask for one push": """then
        after afterwards before first next again twice until if unless when while later
        back_and_forth repeatedly alternately subsequently eventually finally shortly
        sequentially consecutively successively separately respectively periodically
        intermittently indefinitely endlessly conditionally""",
    "leaves a choice: name one direction": "or either maybe perhaps possibly probably optionally",
    "depends on where someone or something is: use the robot's forward, backward, left, right, up"
    " or down": """me my here there closer away from sideways laterally vertically horizontally
        north south east west axially radially""",
    "is a saying, and names no direction": """slow_down slow_up slower_down speed_up hurry_up
        calm_down firm_up rough_up steady_up big_up all_right that's_right right_side_up
        right_move reverse_direction come_over ease_up ease_down ease_back top_up a_lift a_raise
        step_it_up hurry_back""",
    "can be read in two ways: join two directions with 'and', or give one": """right_ahead
        right_back right_behind right_above right_below right_beneath right_in_front left_behind
        left_over back_down back_to and_right_now and_right_away""",
    "does not say how to push": """absolutely accidentally admittedly allegedly apparently
        arguably certainly clearly completely currently definitely entirely essentially
        evidently exactly formerly fortunately frankly frequently generally honestly hopefully
        hypothetically incorrectly initially literally mistakenly obviously occasionally officially
        originally perfectly permanently presumably previously recently reportedly seemingly
        seriously supposedly technically temporarily theoretically totally typically undoubtedly
        unfortunately unlikely usually wrongly assembly anomaly butterfly monopoly elderly""",
}


def _terms(role: Role, lists: dict[str, str]) -> dict[str, Term]:
    entries = [(e.replace("_", " "), meaning) for meaning in lists for e in lists[meaning].split()]
    return {text: Term(text, role, meaning) for text, meaning in entries}


LEXICON = {
    **{word: Term(word, Role.MANNER, word) for word in (*MODIFIERS, *COMMON_ADVERBS)},
    **_terms(Role.MANNER, SYNONYMS | {f"{word}ly": word for word in ADJECTIVES.split()}),
    **{k: v for role in PLAIN_ROLES for k, v in _terms(role, {"": PLAIN_ROLES[role]}).items()},
    **_terms(Role.DIRECTION, DIRECTIONS),
    **_terms(Role.REFUSED, REFUSALS),
}
