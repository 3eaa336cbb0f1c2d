"""The picture of the trained presets: the history at several scales, a caption, and guides.

Guides are cheap forecasts of each step. The network paints their weights, so fine detail never passes
through pixels. Nothing here depends on the horizon. Shipped weights are trained on these exact numbers:
a change needs new weights, and the old picture for what users fine-tuned.
"""
