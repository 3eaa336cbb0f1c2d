"""Fine-tune on the training rows of ETTm1, and score the test rows at horizon 96."""

import argparse
import time
from pathlib import Path

from visionts_core import VisionTS

from .long_horizon import LONG_SETS, read_standardised, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds long_horizon/")
    parser.add_argument("--preset", default="compact")
    parser.add_argument("--context-length", type=int)
    parser.add_argument("--max-steps", type=int, default=argparse.SUPPRESS)
    parser.add_argument("--windows-per-step", type=int, default=argparse.SUPPRESS)
    parser.add_argument("--learning-rate", type=float, default=argparse.SUPPRESS)
    parser.add_argument("--random-state", type=int, default=0)
    options = vars(parser.parse_args())

    dataset = LONG_SETS["ETTm1"]
    model = VisionTS(options.pop("preset"), options.pop("context_length"), progress=False)
    values = read_standardised(options.pop("data"), dataset)
    start = time.process_time()
    tuned = model.finetune(values[:, : dataset.train_end], 96, freq=dataset.freq, **options)
    print(f"{tuned.finetune_report} in {(time.process_time() - start) / 60:.1f} CPU minutes")
    for name, each in [("zero-shot", model), ("fine-tuned", tuned)]:
        print(name, "MSE {:.3f}, MAE {:.3f}".format(*score(each, values, dataset, 96, stride=19)))


if __name__ == "__main__":
    main()
