"""Adverbs of manner, by family. After adding one, run `embeddings.py` to ship its embedding."""

from collections.abc import Iterable

from force_language.vocabulary import MODIFIERS, NO_MODIFIER

# Mildest first.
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
    "unsure": """accurately actively adroitly agilely anxiously ardently assuredly attentively
        awkwardly bluntly boisterously boldly bravely breezily broadly busily carelessly casually
        cheerfully cleanly clumsily coldly comfortably confidently conservatively considerately
        continually convincingly coolly courteously coyly crudely daringly decisively defiantly
        deftly deliberately desperately determinedly dexterously diligently discreetly distinctly
        doggedly dynamically eagerly earnestly easily effortlessly enthusiastically excitedly
        fearfully fearlessly fervently feverishly finely fondly freely gaily gladly graciously
        grandly grimly gruffly haltingly happily heartily impetuously impulsively insistently
        intently joyfully keenly laboriously madly methodically meticulously mindfully moderately
        naturally neatly nervously nicely nonchalantly normally oddly passionately perceptibly
        persistently playfully politely precisely proudly prudently purposefully rashly readily
        recklessly relentlessly resolutely restlessly roughly rudely ruthlessly sadly safely
        securely silently skilfully skillfully sloppily slyly smartly sneakily spiritedly sprightly
        steadfastly stealthily sternly stiffly stoutly stubbornly sturdily tamely tensely
        thoughtfully tightly warmly wisely zealously""",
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
        powerfully robustly savagely severely solidly strenuously strongly vehemently
        viciously vigorously violently wildly""",
}
STRONG = ("large", "fast", "abrupt", "hard")
OPPOSED = (
    {"slow", "fast"},
    {"slow", "abrupt"},
    {"smooth", "abrupt"},
    {"smooth", "hard"},
    {"soft", "abrupt"},
    {"soft", "hard"},
    {"small", "large"},
)
FAMILY_OF = {word: family for family, words in FAMILIES.items() for word in words.split()}
COMMON_ADVERBS = tuple(sorted(set(FAMILY_OF) - set(MODIFIERS)))


def family(adverb: str) -> str:
    return FAMILY_OF.get(adverb, "unsure")


def mildest(adverbs: Iterable[str]) -> str:
    ranks = list(FAMILIES)
    return min(filter(None, adverbs), key=lambda a: ranks.index(family(a)), default=NO_MODIFIER)
