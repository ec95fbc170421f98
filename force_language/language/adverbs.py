"""Adverbs of manner by family. After adding one, run `build_table` so that its embedding ships."""

from force_language.vocabulary import MODIFIERS

# Calmest first: of two adverbs that can go together, the calmer one shapes the force.
FAMILIES = {
    "soft": """softly lightly gently airily carefully cautiously daintily delicately faintly
        feebly gingerly guardedly halfheartedly limply loosely lovingly meekly mildly quietly
        sensitively sheepishly shyly soothingly sweetly tenderly tentatively timidly warily
        weakly""",
    "small": """slightly barely briefly fleetingly fractionally imperceptibly marginally minimally
        minutely modestly momentarily sparingly subtly""",
    "slow": """slowly gradually dreamily drowsily hesitantly idly incrementally languidly lazily
        leisurely lethargically listlessly patiently ponderously progressively reluctantly sedately
        sleepily sluggishly tiredly unhurriedly wearily""",
    "smooth": """smoothly calmly consistently constantly continuously elegantly evenly fluently
        fluidly gracefully peacefully placidly seamlessly serenely silkily steadily tranquilly
        uniformly""",
    "plain": """accurately attentively comfortably confidently conservatively deliberately
        diligently discreetly methodically meticulously mindfully moderately neatly nicely normally
        precisely prudently purposefully safely securely silently stealthily thoughtfully""",
    "large": """greatly significantly amply appreciably considerably deeply dramatically
        drastically enormously extensively hugely immensely markedly massively noticeably radically
        substantially tremendously vastly""",
    "fast": """quickly immediately briskly expeditiously frantically frenetically hastily hurriedly
        impatiently instantaneously instantly nimbly promptly rapidly snappily speedily swiftly
        urgently""",
    "abrupt": """sharply abruptly brusquely crisply curtly explosively jerkily precipitously
        suddenly""",
    "hard": """harshly aggressively angrily assertively brutally emphatically energetically
        ferociously fiercely firmly forcefully forcibly furiously heavily intensely mightily
        powerfully robustly roughly savagely severely solidly strenuously strongly vehemently
        viciously vigorously violently wildly""",
}
OPPOSED = (
    {"slow", "fast"},
    {"slow", "abrupt"},
    {"smooth", "abrupt"},
    {"smooth", "hard"},
    {"soft", "abrupt"},
    {"soft", "hard"},
    {"small", "large"},
)
# These say too little about strength and speed to be combined with another adverb.
UNCLASSED = """actively adroitly agilely anxiously ardently assuredly awkwardly bluntly boisterously
    boldly bravely breezily broadly busily carelessly casually cheerfully cleanly clumsily
    considerately continually convincingly coolly courteously crudely daringly decisively defiantly
    deftly desperately determinedly dexterously distinctly doggedly dynamically eagerly earnestly
    easily effortlessly enthusiastically excitedly fearfully fearlessly fervently feverishly finely
    fondly freely graciously grandly gruffly haltingly happily heartily impetuously impulsively
    insistently intently joyfully keenly laboriously madly naturally nervously nonchalantly
    passionately perceptibly persistently playfully politely rashly readily recklessly relentlessly
    resolutely restlessly rudely ruthlessly skilfully skillfully smartly sneakily spiritedly
    sprightly steadfastly sternly stiffly stoutly stubbornly sturdily tensely tightly warmly
    zealously coldly coyly gaily gladly grimly oddly proudly sadly sloppily slyly tamely wisely"""

FAMILY_OF = {word: family for family, words in FAMILIES.items() for word in words.split()}
COMMON_ADVERBS = tuple(sorted({*FAMILY_OF, *UNCLASSED.split()} - set(MODIFIERS)))
