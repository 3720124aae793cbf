"""Writes the benchmarks' synthetic Mandarin speech: python -m benchmarks.corpus FOLDER.

The spotter's thresholds are set on the `tune` voices. The `test` voices are different blends at different speeds.
"""

import csv
import subprocess
import sys
from pathlib import Path

SENTENCES = {
    "stop": "刹车！ 先别查了。 别查了。 停一下！ 停止！ 取消！ 不用继续了。 停！ 刹车，先别查了。 刹车，刹车，刹车！"
    " 哎呀不对，先别查了，我再想想。 这个不用了，取消吧。 快停止，我说错了。 刹车，改查医保。",
    "other": "嗯，对。 好的，你接着说。 听一下这首歌。 我去小区拿快递。 停车场在哪里？ 不要停。 别停。 下车再说。"
    " 沙发上有本书。 先查一下医保。 别忘了带钥匙。 今天天气不错。 这个停电通知看到了吗？ 挺好的。"
    " 不用着急。 他去学校了。",
    "pause": "等一下。 暂停。",
    "wake": "你好助手。 你好助手，居住证怎么办理？ 你好助手，社保卡丢了怎么补办？",
}
VOICES = {
    "tune": [
        ("zf_xiaoyi", 1.0),
        ("zm_yunyang", 1.0),
        ("zf_xiaoxiao", 0.9),
        ("zm_yunxi+zm_yunyang", 1.1),
        ("zm_yunjian+zf_xiaoyi", 0.9),
    ],
    "test": [
        ("zf_xiaoxiao+zf_xiaoyi", 1.0),
        ("zm_yunjian+zm_yunyang", 0.95),
        ("zm_yunxi", 0.9),
        ("zm_yunyang+zf_xiaoxiao", 1.05),
        ("zm_yunxia+zm_yunjian", 1.0),
    ],
}


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "manifest.tsv").open("w", encoding="utf-8") as manifest:
        rows = csv.writer(manifest, delimiter="\t", lineterminator="\n")
        rows.writerow(["file", "language", "kind", "split", "text", "voice", "speed"])
        for split, voices in VOICES.items():
            for kind, sentences in SENTENCES.items():
                for number, text in enumerate(sentences.split()):
                    for voice, speed in voices:
                        rows.writerow([f"{kind}_{number:02}_{voice}.flac", "zh", kind, split, text, voice, speed])
    script = Path(__file__).parent.parent / "audio_fixtures" / "make.py"
    subprocess.run([sys.executable, "-m", "uv", "run", script, folder / "manifest.tsv"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
