"""How well a file is coded to people's own frame, beside zero-shot entailment and SetFit.

python -m benchmarks.coding --shared DIR --work DIR [--only PART...] [--no-peers]
"""
