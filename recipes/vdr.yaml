# The method behind LlamaIndex's vdr-multilingual-train, taken literally, with a local embedder.
sources: []

generate:
  context_chars: 0         # the model sees the picture of a page, not its text layer

filter:
  top_k: 100
  duplicates: false
  own_page: false

mine:
  candidates: queries      # the pages whose specific queries are nearest to this one
  sampling_strategy: top
  threshold: 0.75          # its authors give no direction; a ceiling is our reading
  rescale: false           # raw cosines, as published for voyage-3

export:
  formats: [pairs, ids]
