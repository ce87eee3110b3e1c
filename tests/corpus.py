"""Made-up English passages, each with its own handful of subjects."""

import json
import random

NOUNS = """
anchor apron arrow badger bakery balloon banner barley barrel basket beacon beaver blanket blossom
bottle boulder bridge bucket butter cabbage cabin camel candle canoe canyon carpet carrot castle
cellar chapel cheese cherry chimney circus clover coffee compass copper cottage cradle crystal
curtain dagger desert diamond dolphin donkey dragon eagle engine falcon feather fiddle forest
fountain furnace garden garlic ginger glacier granite guitar hammer harbour harvest hazel helmet
heron honey island jacket jungle kettle kitchen ladder lagoon lantern leather lemon library lizard
lobster magnet maple marble meadow mirror monkey mountain mustard needle ocean olive onion orchard
otter oyster paddle palace parrot pebble pencil pepper pigeon pillow planet pocket potato pumpkin
quarry rabbit raven ribbon river rocket saddle salmon shadow shovel silver spider spinach stable
station temple thimble thunder timber tomato tractor trumpet tunnel turtle valley velvet village
violin volcano wagon walnut walrus weasel whistle willow window winter
""".split()  # noqa: SIM905


def passage(lot):
    a, b, c, d, e = lot.sample(NOUNS, 5)
    return (
        f"The {a} and the {b} were seen near the old {c}. It is said that this {d} was made "
        f"from the {e}, and that they were then sold with the {a} to pay for the {c}."
    )


def write_corpus(path, count, seed=0):
    lot = random.Random(seed)
    texts = [passage(lot) for _ in range(count)]
    write_rows(path, [{"text": text} for text in texts])
    return texts


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
