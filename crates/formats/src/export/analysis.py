"""A start on this data set with pandas: python analysis.py"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def table(name: str) -> pd.DataFrame:
    """Reads every cell as text, so that labels such as 007 and NA stay what they are."""
    cells = pd.read_csv(HERE / name, dtype=str, keep_default_na=False)
    # Text that a spreadsheet would run as a formula is written after an apostrophe.
    return cells.replace(r"^'('*[=+\-@\t\r])", r"\1", regex=True)


def main() -> None:
    clips, labels = table("metadata.csv"), table("labels.csv")
    labelled = clips[clips["label"] != ""]
    print("Clips by participant and label:")
    print(pd.crosstab(labelled["participant"], labelled["label"]).to_string())

    print("\nLabels by who gave them and how:")
    print(labels.groupby(["layer", "name", "how"]).size().to_string())

    if (HERE / "features.npz").exists():
        arrays = np.load(HERE / "features.npz")
        names = set(arrays.files)
        shifts = []
        for clip, label in zip(labelled["clip"], labelled["label"], strict=True):
            if f"{clip}/magnitude_db" in names:
                power = (10 ** (arrays[f"{clip}/magnitude_db"] / 10)).sum(axis=0)
                shifts.append({"label": label, "shift_hz": np.average(arrays["shift_hz"], weights=power)})
        if shifts:
            print("\nMean Doppler shift in hertz, positive toward the device:")
            print(pd.DataFrame(shifts).groupby("label")["shift_hz"].mean().round(1).to_string())


if __name__ == "__main__":
    main()
