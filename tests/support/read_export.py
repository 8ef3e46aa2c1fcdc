"""Reads what `perch export` writes, sharing no code with it, and fails on what is ill-formed.

usage: read_export.py folded|svg|pprof [lines|labels|mappings|heading] < FILE

Each format is printed as sorted folded stacks, unless a second word asks for more of a pprof file.
"""
import collections
import gzip
import re
import sys
import xml.etree.ElementTree as xml

SVG = "{http://www.w3.org/2000/svg}"


def read_folded(data):
    for line in data.decode(errors="replace").splitlines():
        stack, period = re.fullmatch(r"(.*) (\d+)", line).groups()
        assert not re.search(r" [\d.]*$", stack), "this reads as two counts"
        yield stack, int(period)


def read_svg(data):
    """Goes by the picture: a frame's caller is the one below it. Only for clock events."""
    picture = xml.fromstring(data)
    drawn = {"svg", "style", "g", "title", "rect", "circle", "text"}
    assert {element.tag.removeprefix(SVG) for element in picture.iter()} <= drawn
    rows = collections.defaultdict(list)
    for group in picture.iter(SVG + "g"):
        x, y, width = (float(group.find(SVG + "rect").get(key)) for key in ("x", "y", "width"))
        name, _, cost = group.findtext(SVG + "title").split("\n")[:3]
        assert group.findtext(SVG + "text", "").removesuffix("…") in name
        assert 0 <= y < float(picture.get("height"))
        rows[y].append((x, x + width, name, int(re.match(r"(\d+) ns", cost)[1])))

    below = []
    for y in sorted(rows, reverse=True):
        placed = []
        for left, right, name, period in rows[y]:
            if not below:
                scale, stack = (right - left) / period, []
            else:
                [callers] = [s for start, end, s in below if start <= left and right < end + 1]
                stack = callers + [name]
                yield ";".join(stack), period
                if callers:
                    yield ";".join(callers), -period
            assert abs(right - left - period * scale) < 1.5
            placed.append((left, right, stack))
        below = placed


def varints(stream):
    value = shift = 0
    for byte in stream:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0
    assert not shift


class Message:
    """The fields of a protocol buffer, by the numbers in pprof's profile.proto."""

    def __init__(self, data):
        self.all, stream = collections.defaultdict(list), iter(data)
        for tag in varints(stream):
            value = next(varints(stream))
            assert tag & 7 in (0, 2)
            self.all[tag >> 3].append(bytes([next(stream) for _ in range(value)]) if tag & 7 else value)

    def __getitem__(self, field):
        return self.all[field][-1] if self.all[field] else 0

    def parts(self, field):
        return [Message(part) for part in self.all[field]]

    def by_id(self, field):
        found = {part[1]: part for part in self.parts(field)}
        assert 0 not in found and len(found) == len(self.all[field])
        return found


class Profile:
    def __init__(self, data):
        self.top = Message(gzip.decompress(data))
        self.strings = [string.decode() for string in self.top.all[6]]
        self.mappings, self.locations, self.functions = map(self.top.by_id, (3, 4, 5))
        assert self.strings[0] == ""
        for location in self.locations.values():
            mapping = location[2] and self.mappings[location[2]]
            assert not mapping or mapping[2] <= location[3] < mapping[3]

    def pairs(self, message, field):
        return [(self.strings[pair[1]], self.strings[pair[2]]) for pair in message.parts(field)]

    def file_of(self, mapping):
        return self.strings[mapping[5]].split("/")[-1]

    def frame(self, location, with_lines):
        """A + joins the functions of one location."""
        names = []
        for line in reversed(location.parts(4)):
            function = self.functions[line[1]]
            source = f"@{self.strings[function[4]].split('/')[-1]}:{line[2]}"
            names.append(self.strings[function[2]] + source * with_lines)
        mapping = self.mappings.get(location[2])
        if not names:
            return f"[{self.file_of(mapping) if mapping else 'unknown'}]"
        return ("+" if with_lines else ";").join(names)

    def stacks(self, detail):
        for sample in self.top.parts(2):
            labels = dict(self.pairs(sample, 3))
            frames = [self.frame(self.locations[id], detail == "lines") for id in varints(sample[1])]
            samples, period = varints(sample[2])
            if detail == "labels":
                yield " ".join(f"{key}={value}" for key, value in labels.items()), samples
            else:
                yield ";".join([labels["comm"], *reversed(frames)]), period

    def print_mappings(self):
        for id, mapping in self.mappings.items():
            offsets = [hex(at[3] - mapping[2] + mapping[4]) for at in self.locations.values() if at[2] == id]
            flags = "".join(str(mapping[field]) for field in range(7, 11))
            print(self.file_of(mapping), self.strings[mapping[6]] or "-", flags, *offsets)

    def print_heading(self):
        print(*("/".join(pair) for pair in self.pairs(self.top, 1) + self.pairs(self.top, 11)))
        print("period", self.top[12], "from", self.top[9], "for", self.top[10])


def main(kind, detail=None):
    data, periods = sys.stdin.buffer.read(), collections.Counter()
    if detail in ("mappings", "heading"):
        return getattr(Profile(data), "print_" + detail)()
    readers = {"folded": read_folded, "svg": read_svg, "pprof": lambda data: Profile(data).stacks(detail)}
    for stack, period in readers[kind](data):
        periods[stack] += period
    for stack, period in sorted(periods.items()):
        if period:
            sys.stdout.buffer.write(f"{stack} {period}\n".encode())


main(*sys.argv[1:])
