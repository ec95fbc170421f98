"""The common adverbs of manner, whose embeddings ship."""

from pathlib import Path

COMMON_ADVERBS = tuple(
    word
    for line in Path(__file__).with_name("adverbs.txt").read_text().splitlines()
    for word in line.partition("#")[0].split()
)
