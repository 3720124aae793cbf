"""Renders the synthetic speech that hearing is fitted and judged on: python -m benchmarks.corpus FOLDER.

The weights are fitted on `fit`, the grammar and the thresholds are set on `tune`, and `test` is for judging.
The sentences of each split were written apart, by a model. `fit` shares no voice with the others.
"""

import csv
import random
import subprocess
import sys
from pathlib import Path

SENTENCES = Path(__file__).with_name("sentences")
# "a+b" is a blend. zf_xiaobei and zf_xiaoni speak dialects, and so are only blended in.
VOICES = {
    ("fit", "zh"): "zf_xiaoxiao zm_yunxi zm_yunyang zf_xiaoxiao+zm_yunxi zm_yunyang+zf_xiaoxiao zm_yunxi+zm_yunyang "
    "zf_xiaoxiao+zf_xiaoxiao+zf_xiaobei zm_yunyang+zm_yunyang+zf_xiaobei",
    ("tune", "zh"): "zf_xiaoyi zm_yunjian zm_yunxia zf_xiaoyi+zm_yunjian zm_yunxia+zm_yunjian "
    "zf_xiaoyi+zf_xiaoyi+zf_xiaoni",
    ("fit", "en"): "af_heart af_nicole af_sarah am_adam am_eric am_onyx bf_emma bm_george bm_lewis if_sara hm_omega",
    ("tune", "en"): "af_bella af_river am_michael am_puck bf_lily bm_daniel",
    ("test", "zh"): "zf_xiaoyi+zf_xiaoyi+af_kore zm_yunjian+zm_yunjian+jm_kumo zm_yunxia+zm_yunxia+ef_dora "
    "zf_xiaoyi+zm_yunjian+zm_yunxia zm_yunjian+zm_yunxia+zf_xiaoni",
    ("test", "en"): "af_alloy af_aoede af_kore af_sky am_echo bf_isabella",
}
# How many voices say each sentence.
TAKES = {
    ("fit", "stop"): 2,
    ("fit", "other"): 2,
    ("fit", "wake"): 4,
    ("fit", "near_wake"): 3,
    ("tune", "stop"): 2,
    ("test", "stop"): 2,
}
SPEEDS = (0.85, 1.2)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "manifest.tsv").open("w", encoding="utf-8") as manifest:
        rows = csv.writer(manifest, delimiter="\t", lineterminator="\n")
        rows.writerow(["file", "language", "kind", "split", "text", "voice", "speed"])
        for split in (path.stem for path in sorted(SENTENCES.glob("*.tsv"))):
            lines = (SENTENCES / f"{split}.tsv").read_text("utf-8").splitlines()
            for number, (language, kind, text) in enumerate(line.split("\t") for line in lines[1:]):
                dice = random.Random(f"{split} {number}")
                for take, voice in enumerate(dice.sample(VOICES[split, language].split(), TAKES.get((split, kind), 1))):
                    speed = round(dice.uniform(*SPEEDS), 2)
                    rows.writerow([f"{split}_{number:03}_{take}.flac", language, kind, split, text, voice, speed])
    script = Path(__file__).parent.parent / "audio_fixtures" / "make.py"
    subprocess.run([sys.executable, "-m", "uv", "run", script, folder / "manifest.tsv"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
