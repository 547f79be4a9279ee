"""The heap that `rl-migrate convert` needs for a memmap folder of 2 GB, beside reading it into memory and saving it.

    python benchmarks/convert.py [GIGABYTES]

The folder has TorchRL 0.0.4's format and keys, so every step of the conversion is needed. The heap
is Linux's RssAnon, sampled from outside every 5 ms, less that of a process which only imports torch. It needs twice
the folder's size on disk, and leaves nothing behind. Exits with 1 above 500 MB.
"""

import filecmp
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

IN_MEMORY = (
    "import sys; from rl_migrate.compat import load; "
    "load(sys.argv[1], source='0.0.4').apply(lambda each: each.clone()).memmap(sys.argv[2])"
)


def write_group(folder, rows, leaves):
    folder.mkdir()
    torch.save({"batch_size": torch.Size([rows]), "device": None}, folder / "meta.pt")
    for key, (width, dtype) in leaves.items():
        torch.save({"shape": torch.Size([rows, width]), "device": "cpu", "dtype": dtype}, folder / f"{key}.meta.pt")
        piece = (torch.rand(2**22 // width, width) < 0.5).to(dtype).numpy()
        with (folder / f"{key}.memmap").open("wb") as file:
            for start in range(0, rows, len(piece)):
                file.write(piece[: rows - start])


def peak_heap(*arguments):
    """In MB, and the seconds that it ran."""
    started, peak = time.monotonic(), 0
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) if found else 0)
            time.sleep(0.005)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    return peak * 1024 / 1e6, time.monotonic() - started


def main(gigabytes):
    floor, _ = peak_heap("-c", "import torch")
    print(f"importing torch: {floor:.0f} MB")
    worst = 0
    for name, width, dtype in (("3 floats", 3, torch.float32), ("84x84 pixels", 84 * 84, torch.uint8)):
        rows = int(gigabytes * 1e9 / (2 * width * dtype.itemsize + 9))
        with tempfile.TemporaryDirectory() as scratch:
            old, new = Path(scratch, "old"), Path(scratch, "new")
            outcome = {"action": (1, torch.float32), "reward": (1, torch.float32), "done": (1, torch.bool)}
            write_group(old, rows, {"observation": (width, dtype), **outcome})
            write_group(old / "next", rows, {"observation": (width, dtype)})
            heap, seconds = peak_heap("-m", "rl_migrate.cli", "convert", "--from", "torchrl==0.0.4", old, new)
            moved = {"next/observation": "next/observation", "reward": "next/reward", "done": "next/terminated"}
            assert all(filecmp.cmp(old / f"{a}.memmap", new / f"{b}.memmap", shallow=False) for a, b in moved.items())
            shutil.rmtree(new)
            peer, _ = peak_heap("-c", IN_MEMORY, old, new)
        print(
            f"{rows:,} steps of {name}: {heap - floor:.0f} MB in {seconds:.0f} s; through memory {peer - floor:.0f} MB"
        )
        worst = max(worst, heap - floor)
    return int(worst > 500)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 2))
