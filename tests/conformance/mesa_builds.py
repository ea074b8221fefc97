"""Turns the oracle's answer for a kernel into a build that the simulators can load.

Mesa prints its code but little of its layout, so the rest follows from its driver's rules. Every kernel reads the
buffer at binding 0 before it writes the one at binding 1, and declares them in that order.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reference import Json

# Mesa reports none of these sizes, so the largest are declared.
SHARED_BYTES = 32 * 1024
PRIVATE_BYTES = 8 * 1024
BRANCH_STACK = 64


@dataclass(frozen=True)
class Build:
    code: bytes
    manifest: Json
    preamble: str = ""

    def description(self, target: str) -> Json:
        """What `spillscope build` writes beside the code. A simulator reads none of the figures."""
        figures = dict.fromkeys(("instructions", "code_bytes", "loops", "spills", "fills", "registers", "occupancy"), 0)
        head = {"format": 1, "target": target, "entry": "main", "stage": "compute", "figures": figures}
        return head | {"preamble": self.preamble, "manifest": self.manifest}


def buffers(*bindings: int) -> list[Json]:
    """The storage buffers, by slot."""
    return [
        {"name": f"buffer{binding}", "kind": "storage_block", "set": 0, "binding": binding, "count": 1, "slot": slot}
        for slot, binding in enumerate(bindings)
    ]


def component(name: str) -> int:
    """`r2.y` is 9."""
    vector, lane = name[1:].split(".")
    return 4 * int(vector) + "xyzw".index(lane)


def adreno(record: Json, workgroup: list[int]) -> Build:
    target, figures, directives = record["target"], record["figures"], "\n".join(record["code"]["main"]["directives"])
    system_values = [
        {
            "value": {"builtin": "gl_WorkGroupID" if component(register) >= component("r48.x") else "gl_LocalInvocationID"},
            "register": component(register),
            "components": 3,
            "half": False,
        }
        for register in re.findall(r"@in\((r\S+)\)", directives)
        if record["stage"] == "compute"
    ]
    literals = [
        {"first": component(first), "source": "literals", "words": [int(word, 16) for word in words.split(",")]}
        for first, words in re.findall(r"@const\((\S+)\) (.*)", directives)
    ]
    manifest = {
        "gpu": target,
        "generation": f"{target[:2]}xx",
        "stage": "compute",
        "workgroup": workgroup,
        "wave_size": 32 if target.startswith("a5") else 64,
        "registers": figures["full"],
        "half_registers": figures["half"],
        "consts": figures["constlen"],
        "branch_stack": BRANCH_STACK,
        "shared_bytes": SHARED_BYTES,
        "private_bytes": PRIVATE_BYTES,
        "system_values": system_values,
        "const_ranges": literals,
        # Mesa numbers blocks from the last declared to the first.
        "resources": buffers(1, 0),
    }
    unused = ("attributes", "varyings", "outputs", "prefetches", "uniforms", "texture_views", "framebuffer_reads")
    return Build(bytes.fromhex(record["code"]["main"]["hex"]), manifest | {name: [] for name in unused})


def adreno_damage(record: Json) -> Iterator[tuple[str, bytes]]:
    """The code with one wait or delay taken out, in each way that it can be."""
    code = bytes.fromhex(record["code"]["main"]["hex"])
    flags = {"(sy)": 1 << 60, "(ss)": 1 << 44}
    for unit in record["code"]["main"]["units"]:
        offset, text = unit["offset"], unit["text"]
        masks = {name: mask for name, mask in flags.items() if name in text}
        if re.search(r"\(rpt\d\)nop", text):
            masks["nops"] = 7 << 40
        elif "(nop" in text:
            masks["nops"] = 1 << 43 | 1 << (51 if code[offset + 7] >> 5 == 2 else 15)
        for name, mask in masks.items():
            word = int.from_bytes(code[offset : offset + 8], "little") & ~mask
            yield name, code[:offset] + word.to_bytes(8, "little") + code[offset + 8 :]


def build(record: Json, workgroup: list[int], runnable: bool = True) -> Build | str:
    """The build, or why there can be none."""
    return adreno(record, workgroup)


def damage(record: Json) -> Iterator[tuple[str, bytes]]:
    return adreno_damage(record) if record["target"].startswith("a") else iter(())
