"""Usage: readers.py FORMAT FILE...

Reads exports by each format's published rules, fails at a breach, and prints what it read as JSON.
"""

import csv
import io
import json
import math
import re
import sys


def read_csv(text):
    assert text.endswith("\r\n") and "\n" not in text.replace("\r\n", "")
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    table = [dict(zip(header, row, strict=True)) for row in rows]
    for row in table:
        for column in ("value", "spread", "samples"):
            assert not row[column] or math.isfinite(float(row[column])), row
    # Spreadsheets split at one sign or the other, by their locale.
    for delimiter in ",;":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            for cell in row:
                is_number = re.fullmatch(r"-[0-9.]+(e[-+][0-9]+)?", cell)
                assert is_number or not re.match(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]", cell), cell
    return table


def read_prometheus(text):
    label = r'([a-z_]+)="((?:[^"\\\n]|\\[\\"n])*)"'
    families, series = [], {}
    assert text.endswith("\n")
    for line in text[:-1].split("\n"):
        if line.startswith("# TYPE "):
            families.append(line.split()[2])
        elif not line.startswith("# HELP "):
            parts = re.fullmatch(rf"([a-z_]+)(\{{{label}(?:,{label})*\}})? (\S+)", line)
            assert parts and parts[1] == families[-1], line
            name, value = line.rsplit(" ", 1)
            assert name not in series, line
            for _, escaped in re.findall(label, name):
                assert len(re.sub(r"\\(.)", r"\1", escaped).encode()) <= 128, line
            series[name] = float(value)
    assert len(families) == len(set(families))
    return series


def read_nfd(text):
    word = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
    read, into = {"labels": {}, "features": {}}, "labels"
    assert len(text.encode()) <= 65536
    for line in text.splitlines():
        if line.startswith("# +"):
            assert line == "# +no-label", line
            into = "features"
        elif not line.startswith("#"):
            key, value = line.split("=", 1)
            namespace, _, name = key.rpartition("/")
            assert into == "features" or namespace == "sonde.feature.node.kubernetes.io", line
            assert re.fullmatch(word, name) and re.fullmatch(word, value), line
            assert name not in read[into], line
            read[into][name] = value
            into = "labels"
    return read


def read_slurm(text):
    node = r"(NodeName=[\w-]+ ?)?"
    gres = r"gpu:[a-z]\w*:\d+"
    _, settings, *lines = text.splitlines()
    wanted = rf"#   {node}(Gres={gres}(,{gres})* ?)?(Features=\w+(,\w+)*)?"
    assert re.fullmatch(wanted, settings, re.ASCII), settings
    counts, files = {}, []
    for line in lines:
        assert not line.endswith("\\"), line
        if not line.startswith("#"):
            wanted = (
                rf"{node}Name=gpu Type=(\w+) File=(/dev/[\w/-]*)"
                r"( Cores=\d+-\d+)?( Links=[-01,]+)?( Flags=\w+)?"
            )
            parts = re.fullmatch(wanted, line, re.ASCII)
            assert parts and parts[3] not in files, line
            counts[parts[2]] = counts.get(parts[2], 0) + 1
            files.append(parts[3])
    assert counts == {name: int(count) for name, count in re.findall(r"gpu:(\w+):(\d+)", settings)}
    return files


def read(form, path):
    with open(path, encoding="utf-8", newline="") as file:
        return globals()[f"read_{form}"](file.read())


json.dump([read(sys.argv[1], path) for path in sys.argv[2:]], sys.stdout)
