# The recommended settings. Give the sources on the command line, or list them here.
sources: []
language: null             # of the queries; null is each page's own

sample:
  max_pages: null          # null is all of them

generate:
  # A small model that runs in process, for trying the tool. For real data name a strong one:
  # openai:gpt-5-mini, gemini:gemini-2.5-flash, ollama:qwen3-vl, or your server's with base_url.
  model: local:HuggingFaceTB/SmolVLM-500M-Instruct
  concurrency: 8
  max_cost: null           # US dollars, a hard cap over the whole run

filter:
  top_k: 100               # a query must find its own broad twin within this rank

split:
  test: 0.1

mine:
  negatives: 5
  threshold: 0.75          # a page whose own query is more similar than this is no negative

export:
  formats: [pairs, ids]
