"""The words of the grammar, by class. `_` joins the words of one entry.

In a dict, each key is what its words mean.
"""

DIRECTIONS = {
    "forward": """forward forwards fwd ahead front frontward frontwards in_front forth onward
        onwards""",
    "backward": "backward backwards back behind rearward rearwards in_reverse",
    "left": "left leftward leftwards",
    "right": "rightward rightwards",  # the grammar decides when "right" itself is one
    "up": "up upward upwards above higher skyward up_high",
    "down": "down downward downwards below beneath lower down_low",
}
LENGTHWISE = "forward forwards ahead back backward backwards"  # "roll left" would be a twist
# These follow "to the".
SIDES = {
    "forward": "front",
    "backward": "back rear",
    "left": "left left_side left_hand_side",
    "right": "right right_side right_hand_side",
    "up": "top ceiling",
    "down": "bottom floor ground",
}
TURNS = {
    "turn left": "counterclockwise counter_clockwise anticlockwise anti_clockwise",
    "turn right": "clockwise",
}

# A verb's key is the adverb that it implies.
TRANSITIVE_VERBS = {
    "": """move push pull press slide shift drive bring drag glide guide carry jog draw swing wheel
        haul tow scoot scooch budge shove tug thrust walk lead translate extend stretch""",
    "slightly": "nudge inch edge",
    "softly": "ease",
    "lightly": "tap",
    "sharply": "yank jerk",
}
INTRANSITIVE_VERBS = {
    "": "go come head proceed travel lean reach shuffle sidestep strafe drift",
    "slowly": "creep crawl",
    "quickly": "dash rush",
}
DIRECTED_VERBS = {
    "up": "lift raise elevate hoist rise ascend climb",
    "down": "lower descend sink dip",
    "forward": "advance",
    "backward": "reverse retreat retract",
}
# These can take an unlisted object. "Move", "drag" and "nudge" cannot, as they suit a cursor too.
HANDLING_VERBS = "slide push pull shove tug haul tow wheel scoot scooch budge carry swing"
PLACING_VERBS = "put set lay place let drop"  # only with "down"
TURNING_VERBS = "turn rotate spin pivot swivel twist steer yaw"
PUSH_NOUNS = {"": "push pull shove tug force pressure", "slightly": "nudge"}

# Adjectives, which speech also uses as adverbs.
ADJECTIVES = {
    "softly": "gentle soft easy",
    "slowly": "slow",
    "gradually": "gradual",
    "smoothly": "smooth",
    "steadily": "steady",
    "carefully": "careful",
    "quickly": "fast quick rapid swift",
    "sharply": "sharp",
    "harshly": "hard",
    "firmly": "firm",
}
# Adjectives that only describe a noun: "a light push", "at low speed".
NOUN_ADJECTIVES = {
    "": "normal usual regular",
    "slightly": "slight small tiny little short wee teeny minimal baby",
    "lightly": "light",
    "softly": "low mild weak delicate less lower reduced gentler softer lighter",
    "slowly": "slower cautious",
    "moderately": "moderate medium",
    "greatly": "big large significant",
    "quickly": "brisk",
    "strongly": "strong powerful forceful great high full top maximum",
}
ADVERB_PHRASES = {
    "softly": "gently nice_and_easy nice_and_gentle",
    "slowly": "nice_and_slow",
    "gradually": "bit_by_bit little_by_little",
    "carefully": "with_care",
    "strongly": "with_force",
    "greatly": "a_lot a_long_way all_the_way",
    "significantly": "quite_a_bit quite_a_lot",
}
SMALL_AMOUNTS = (
    "bit little touch tad hair smidge smidgen notch fraction shade whisker moment somewhat"
)
SMALL = "tiny little wee teeny teensy small"
URGENCY = "right_now right_away straight_away at_once asap"
DEGREES = "very real really extremely quite super ever_so fairly rather nice_and"
COMPARATIVES = {
    "harder": "harder stronger firmer",
    "softer": "softer gentler lighter easier weaker smoother",
    "faster": "faster quicker",
    "slower": "slower",
}

# The comparative that "more" or "less" makes of an adverb, by its family.
MORE = {"soft": "softer", "slow": "slower", "fast": "faster", "hard": "harder"}
LESS = {"fast": "slower", "hard": "softer"}

# What any verb may move. It is a list because "move the meeting forward" asks for no force.
THINGS = """
    robot arm gripper hand base tool effector tip wrist elbow shoulder forearm finger thumb leg knee
    foot feet ankle heel hip head body limb joint flange camera sensor probe needle nozzle platform
    handle lever knob plunger button pedal switch latch hook clamp bracket lid cover cap door drawer
    gate hatch flap panel board plank beam bar rod pole pipe tube hose cable rope wire strap chain
    sheet frame plate tray dish bowl cup mug glass bottle jar can jug pot pan kettle spoon fork
    knife sponge cloth towel blanket pillow cushion mat rug mattress box crate carton case bin
    basket bucket bag sack container package parcel pallet barrel tank rack shelf cart trolley dolly
    wagon wheelchair walker stretcher bed table desk bench chair stool sofa couch cabinet ladder
    lamp mirror monitor laptop book block brick cube ball cylinder peg pin bolt screw nut wheel
    shaft spring magnet motor battery part piece workpiece component assembly fixture jig sample
    vial flask beaker pipette drill hammer wrench spanner screwdriver saw blade brush pen torch
    stick tile load payload weight object item thing one end edge corner side stack toy suitcase
    vase plant apple cone sled mount holder stand tripod machine device unit toolbox toolkit tote
    tub drum canister cartridge cassette coil reel spool roller gear pulley piston valve bearing
    washer gasket rivet nail pliers tweezers forceps scissors scalpel syringe catheter swab chisel
    mallet sander grinder cutter vise chuck spindle welder iron crowbar shovel rake broom mop hoover
    vacuum cleaner extinguisher microscope telescope oscilloscope lens laser antenna scanner printer
    keyboard tablet microphone projector whiteboard clipboard wafer chip connector plug socket cord
    specimen funnel burette cuvette centrifuge incubator tubing rail slab tyre tire axle hinge
    joystick stylus pencil marker ruler binder magazine newspaper teapot saucepan skillet wok ladle
    spatula whisk tongs saucer pitcher carafe thermos tin toaster blender microwave fridge egg
    banana lemon tomato potato bread loaf cake sandwich pizza knives shelves bookshelf bookcase
    cupboard wardrobe dresser armchair seat footrest armrest headrest backrest ottoman cot crib
    stroller pram buggy pushchair bike bicycle scooter wheelbarrow forklift gurney crutch cane
    splint sling brace bandage mannequin dummy doll baby toe chin neck torso thigh shin palm curtain
    blind shutter carpet duvet quilt laundry hamper backpack briefcase luggage shoe boot glove
    helmet hat coat jacket shirt sleeve umbrella candle flowerpot painting easel guitar rock stone
    pebble dumbbell barrier fence claw jaw manipulator chassis boom mast gantry carriage turntable
"""
THING_ADJECTIVES = """red blue green yellow orange black white grey gray brown pink purple silver
    big small little tiny large long short tall wide thin flat round square heavy fragile empty full
    clean dirty wet new old spare whole other first second metal steel aluminium aluminum rubber
    foam wooden plastic cardboard paper cutting soldering measuring watering frying shopping coffee
    tea wine water milk oxygen gas fire trash kitchen office lab test petri tennis circuit"""
# These say which one only after a determiner: "the left arm".
PLACES = "left right upper lower top bottom front back rear middle"
DETERMINERS = "the this that these those your my his her its their our both"
PRONOUNS = "it this that them these those him her yourself everything"

OPENERS = """ok okay alright alrighty all_right yeah yes yep yup hey well so now and then next
    actually basically this_time excuse_me come_on"""
NAMES = "robot spot jackal"
# Only before a pause: "good, lift it" is a request and "good lift" is not.
REMARKS = """hi hello good great perfect nice cool fine excellent lovely sure sorry thanks thank_you
    very_good good_job well_done that's_good that's_great that's_it that's_fine that's_better"""
POLITE_OPENERS = """can_you could_you would_you will_you can_u can_we could_we shall_we let's lets
    let_us why_don't_you you_can you_could you_should you_must you_need_to we_need_to we_should
    it_needs_to i_want_to i'd_like_to i_would_like_to we_want_to if_you_could try_to try_and
    go_ahead_and go_on_and would_you_be_able_to do_me_a_favor_and do_you_think_you_could help_me
    needs_to"""
WISHES = "i_want i_need i'd_like i_would_like we_want we_need we'd_like can_i_get can_i_have"
BEFORE_GERUND = "mind do_you_mind try start begin how_about what_about"
FILLERS = "please pls plz kindly just like you_know kind_of sort_of kinda sorta"
PATH_WORDS = """more some_more further round farther over along directly diagonally sideways
    vertically simultaneously"""
CLOSERS = """thanks thank_you thanks_a_lot thanks_so_much thank_you_very_much thank_you_so_much thx
    cheers ok okay now again some as_well this_time for_me for_us from_here from_there
    if_you_can if_you_could if_you_would if_you_please if_you_don't_mind if_possible will_you
    would_you can_you could_you at_the_same_time"""

# No request begins with one of these. "Force down" may well ask for less force.
SAYINGS = """ease_up ease_down fast_forward left_behind left_over lower_back back_again force_up
    force_down pressure_up pressure_down"""

FOLLOW_UPS = {
    "again": """again once_more once_again one_more_time same_again the_same_again repeat
        repeat_that do_the_same""",
    "further": "further farther",
    "reverse": """the_other_way other_way the_opposite_way opposite_way the_other_direction
        other_direction the_opposite_direction opposite_direction back_the_other_way""",
}
KEEP_GOING = """keep_going keep_on_going keep_it_going keep_it_coming keep_coming keep_moving
    keep_pushing keep_pulling carry_on continue"""
# These change a movement, and never start one.
ADJUSTMENTS = {
    "slower": "slow_down slow_it_down not_so_fast not_too_fast too_fast lower_speed less_speed",
    "faster": "speed_up speed_it_up more_speed",
    "softer": "ease_off ease_up not_so_hard not_too_hard too_hard less_force lower_force",
    "harder": "more_force",
}
NUMBERS = {
    "0.5": "half_a",
    "1": "a one",
    "1.5": "one_and_a_half 1_and_a_half",
    "2": "two a_couple a_couple_of",
    "3": "three a_few",
    **{str(n): word for n, word in enumerate(("four", "five", "six", "seven", "eight"), 4)},
    "9": "nine",
    "10": "ten",
    "15": "fifteen",
    "20": "twenty",
    "30": "thirty",
}

# Words in -ly that say nothing of manner. Any other long one is taken for a rare adverb.
NOT_MANNER = """absolutely accidentally actually admittedly allegedly alternately anomaly apparently
    arguably assembly awfully axially basically beverly butterfly certainly circularly clearly
    completely conditionally consecutively contrarily conversely currently definitely elderly
    endlessly entirely essentially eventually evidently exactly finally formerly fortunately frankly
    frequently friendly generally honestly hopefully horizontally horribly hypothetically ideally
    immovably incorrectly incredibly indefinitely initially intermittently inversely invertedly
    kimberly laterally literally luckily mentally mistakenly monopoly monthly motionlessly multiply
    negatively obviously occasionally officially oppositely optionally originally partially
    perfectly periodically permanently possibly presumably previously probably quarterly radially
    recently relatively repeatedly reportedly respectively reversedly reversely rotationally
    scarcely seemingly separately sequentially seriously shortly statically stationarily
    subsequently successively supposedly technically temporarily terribly thankfully theoretically
    totally typically undoubtedly unfortunately unlikely usually utterly virtually wrongly"""

# No rule takes these words. They explain the refusal of a sentence that did not parse.
REASONS = {
    "is a negation: say which way to move": """no not never don't dont cannot can't cant won't
        shouldn't mustn't isn't didn't without except avoid neither nor instead hardly""",
    "asks for a sequence or a condition: ask for one movement at a time": """then after afterwards
        before first twice until unless when while later""",
    "leaves a choice: name one direction": "or either maybe perhaps possibly probably",
    "depends on where someone or something is: use the robot's forward, backward, left, right, up"
    " or down": "me here there closer from north south east west",
}


def entries(words: str) -> list[str]:
    return [entry.replace("_", " ") for entry in words.split()]


def meanings(lists: dict[str, str]) -> dict[str, str]:
    return {entry: meaning for meaning, words in lists.items() for entry in entries(words)}
