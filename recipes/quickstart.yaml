# A first run with no key and no server: 24 pages, from the shipped sample unless you name sources.
sources: ["datagen:sample"]

sample:
  max_pages: 24

mine:
  negatives: 3

export:
  formats: [pairs, ids]
